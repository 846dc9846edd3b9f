#include "tests/cutover/producer.hpp"

#include <fmt/core.h>

namespace penstock::test {
namespace {

constexpr std::chrono::milliseconds pump_interval{5};

enum marker_column : std::uint8_t { job_at, side_at, slot_at, epoch_at };

bool is_marker(const logged_change& change) {
  return change.schema == "_penstock";
}

std::string json_text(const std::optional<std::string>& cell) {
  if (!cell)
    return "null";
  std::string text = "\"";
  for (const char each : *cell)
    text.append(each == '"' || each == '\\' ? "\\" : "").push_back(each);
  return text + '"';
}

} // namespace

producer::producer(database& source, std::string pair, int partitions, const std::string& brokers)
    : pair_{std::move(pair)}, partitions_{partitions}, session_{source.connect()}, log_{source} {
  if (brokers.empty()) {
    std::string files;
    for (int partition = 0; partition < partitions; ++partition)
      files += fmt::format("'{}',", folder_.write(std::to_string(partition), "").string());
    input_ = "files = [" + files + "]";
  } else {
    input_ = fmt::format("brokers = '{}'\ntopics = ['{}']", brokers,
                         topic_.emplace(brokers, partitions).name());
  }
  pump_ = std::jthread{[this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(pump_interval))
      flush();
  }};
}

void producer::pause_at(filter is_first) {
  flush();
  const std::scoped_lock lock{mutex_};
  is_first_withheld_ = std::move(is_first);
}

void producer::pause() {
  pause_at([](const logged_change&) { return true; });
}

void producer::pause_at_epoch(std::int64_t epoch) {
  pause_at([epoch](const logged_change& change) {
    return is_marker(change) && std::stoll(change.cells[epoch_at].value()) >= epoch;
  });
}

bool producer::is_waiting() {
  const std::scoped_lock lock{mutex_};
  return !backlog_.empty();
}

void producer::capture_markers(bool captures) {
  flush();
  const std::scoped_lock lock{mutex_};
  captures_markers_ = captures;
}

producer::totals producer::flush() {
  const std::scoped_lock lock{mutex_};
  for (std::vector<logged_change> changes; log_.read(changes); changes.clear())
    for (logged_change& change : changes)
      if (!is_marker(change) || (captures_markers_ && change.cells[job_at] == pair_))
        backlog_.push_back(std::move(change));
  for (; !backlog_.empty() && !(is_first_withheld_ && is_first_withheld_(backlog_.front()));
       backlog_.pop_front())
    publish(backlog_.front());
  if (topic_)
    topic_->flush();
  return published_;
}

void producer::publish(const logged_change& change) {
  const std::string key =
      change.cells.empty() ? "" : change.cells[is_marker(change) ? slot_at : 0].value();
  const auto partition = std::hash<std::string>{}(key) % static_cast<std::size_t>(partitions_);
  if (topic_)
    topic_->send(static_cast<int>(partition), message_for(change));
  else
    folder_.append(std::to_string(partition), message_for(change) + "\n");
  ++published_.messages;
  published_.rows += is_marker(change) || change.cells.empty() ? 0 : 1;
}

std::string producer::message_for(const logged_change& change) {
  const std::string head = fmt::format(R"("database":"{}","table":"{}","type":"{}")", change.schema,
                                       change.table, change.type);
  if (change.cells.empty())
    return fmt::format(R"({{{},"isDdl":true,"sql":{}}})", head, json_text(change.statement));

  lines& names = columns_[change.table];
  if (names.empty())
    for (const row& column :
         session_->run({fmt::format("SHOW COLUMNS FROM {}.{}", change.schema, change.table)}))
      names.emplace_back(column[0].bytes());
  std::string data;
  std::string old;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto add = [&](std::string& members, const logged_change::image& cells) {
      members += fmt::format(R"({}"{}":{})", members.empty() ? "" : ",", names[index],
                             json_text(cells[index]));
    };
    add(data, change.cells);
    if (!change.before.empty() && change.before[index] != change.cells[index])
      add(old, change.before);
  }
  return fmt::format(R"({{{},"isDdl":false,"data":[{{{}}}],"old":{}}})", head, data,
                     change.before.empty() ? "null" : "[{" + old + "}]");
}

} // namespace penstock::test
