#include "tests/bench/race.hpp"
#include "tests/rig/kafka_trial.hpp"
#include "tests/rig/messages.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr int pause_partitions = 8;
/// 4,000 rows a second.
constexpr int rows_at_once = 40;
constexpr auto write_interval = 10ms;

void produce(const std::stop_token& stop, topic& stream) {
  int id = 0;
  for (auto due = steady_clock::now(); !stop.stop_requested();
       std::this_thread::sleep_until(due += write_interval))
    for (const int last = id + rows_at_once; id < last; ++id)
      stream.send(id % pause_partitions, insert("tick", fmt::format(R"({{"id":"{}","part":"{}"}})",
                                                                    id, id % pause_partitions)));
}

/// The longest that any partition shows no new row in the target, from `fault` until every
/// partition has had new rows after `is_over`.
double longest_pause(trial& job, const std::function<void()>& fault,
                     const std::function<bool()>& is_over) {
  const auto newest_rows = [&] {
    return job.target.run("SELECT MAX(id) FROM tick GROUP BY part ORDER BY part");
  };
  lines newest = newest_rows();
  std::vector seen_at(pause_partitions, steady_clock::now());
  std::optional<steady_clock::time_point> over_at;
  std::chrono::duration<double> longest{};
  fault();
  const bool has_resumed = eventually([&] {
    const lines before = newest;
    newest = newest_rows();
    const auto now = steady_clock::now();
    for (std::size_t part = 0; part < seen_at.size(); ++part)
      if (newest.at(part) != before.at(part))
        longest = std::max<decltype(longest)>(longest, now - std::exchange(seen_at[part], now));
    if (!over_at && is_over())
      over_at = now;
    return over_at && std::ranges::min(seen_at) > *over_at;
  });
  REQUIRE(has_resumed);
  return longest.count();
}

TEST_CASE("pauses") {
  const std::string brokers = server("kafka").value();
  topic stream{brokers, pause_partitions};
  trial job{"mysql", {"CREATE TABLE tick (id INT PRIMARY KEY, part INT NOT NULL, KEY (part, id))"}};
  job.input = fmt::format("brokers = '{}'\ntopics = ['{}']", brokers, stream.name());
  const std::jthread load{produce, std::ref(stream)};
  const auto survivor = job.start();
  REQUIRE(eventually(
      [&] { return job.target.run("SELECT DISTINCT part FROM tick").size() == pause_partitions; }));
  for (int round = 0; round < rounds(); ++round) {
    for (const auto& [name, signal] : {std::pair{"a clean leave", SIGTERM}, {"kill -9", SIGKILL}}) {
      std::unique_ptr<process> other;
      record({"pauses", "a join", "seconds"}, longest_pause(
                                                  job, [&] { other = job.start(); },
                                                  [&] {
                                                    return has_share(*survivor,
                                                                     pause_partitions / 2) &&
                                                           has_share(*other, pause_partitions / 2);
                                                  }));
      record({"pauses", name, "seconds"},
             longest_pause(
                 job, [&, number = signal] { other->signal(number); },
                 [&] { return has_share(*survivor, pause_partitions); }));
    }
  }
  print_figures("pauses");
}

} // namespace
} // namespace penstock::test
