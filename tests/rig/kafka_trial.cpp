#include "tests/rig/kafka_trial.hpp"

#include "tests/rig/messages.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

namespace penstock::test {
namespace {

lines split(const process& node, const char* separator) {
  return absl::StrSplit(node.log(), separator);
}

std::string row_for(int id, int place) {
  return insert("seat", fmt::format(R"({{"id":"{}","place":"{}"}})", id, place));
}

} // namespace

kafka_trial::kafka_trial(const std::string& address, const std::string& engine,
                         const std::map<std::string, std::string>& kept)
    : trial{engine, {"CREATE TABLE seat (id INT PRIMARY KEY, place INT NOT NULL UNIQUE)"}},
      brokers{address}, stream{address, partitions, {}, kept} {
  configure("");
}

void kafka_trial::configure(const std::string& properties, const std::string& keys) {
  input = fmt::format(
      "brokers = '{}'\ntopics = [{}]\n{}\n"
      "properties = {{ session.timeout.ms = 4000, topic.metadata.refresh.interval.ms = 1000{} }}",
      brokers, topics, keys, properties);
}

void kafka_trial::seat(int partition, int id, int place) {
  stream.send(partition, row_for(id, place));
  stream.flush();
}

void kafka_trial::move_everyone() {
  ++round;
  for (int id = 0; id < seats; ++id)
    stream.send(id % partitions, row_for(id, (id + round) % seats));
  stream.flush();
}

bool kafka_trial::is_right() {
  return checkpointed() == std::int64_t{round} * seats &&
         target.run(fmt::format("SELECT COUNT(*) FROM seat WHERE place = (id + {}) % {}", round,
                                seats)) == lines{std::to_string(seats)};
}

bool kafka_trial::reaches(std::int64_t offsets) const {
  return eventually([&] { return checkpointed() == offsets; });
}

bool has_share(const process& node, int count) {
  return split(node, "partitions assigned to this node: ")
      .back()
      .starts_with(fmt::format("{}\n", count));
}

std::size_t rebalances(const process& node) {
  return split(node, "partitions assigned to this node: 0").size() - 1;
}

} // namespace penstock::test
