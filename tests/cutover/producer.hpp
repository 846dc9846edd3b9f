#pragma once

#include "tests/cutover/binlog.hpp"
#include "tests/support/topic.hpp"

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace penstock::test {

/// Stands in for Canal. It publishes what a server logs of one database, and of one pair's markers,
/// in commit order and hashed by key. A table's key must be its first column.
class producer {
public:
  using filter = std::function<bool(const logged_change&)>;

  /// To a topic if `brokers` are given, and otherwise to a file for each partition.
  producer(database& source, std::string pair, int partitions, const std::string& brokers);

  /// The keys of `[stream]` that say where the messages are.
  [[nodiscard]] const std::string& input() const { return input_; }

  /// It publishes nothing from the first such change on, until it is resumed.
  void pause_at(filter is_first);
  void pause();
  /// At the first marker of this epoch, or of a later one.
  void pause_at_epoch(std::int64_t epoch);
  void resume() { pause_at({}); }
  /// Whether it has come to that change.
  [[nodiscard]] bool is_waiting();
  /// While false, markers are dropped, as by a capture of the users' tables alone.
  void capture_markers(bool captures);

  struct totals {
    std::int64_t messages = 0;
    /// Those that are neither markers nor statements.
    std::int64_t rows = 0;
    bool operator==(const totals&) const = default;
  };
  /// Publishes all that has been committed, as far as a pause allows.
  totals flush();

private:
  void publish(const logged_change& change);
  [[nodiscard]] std::string message_for(const logged_change& change);

  std::string pair_;
  int partitions_;
  scratch_folder folder_;
  std::string input_;

  std::mutex mutex_;
  std::optional<topic> topic_;
  std::unique_ptr<connection> session_;
  binlog log_;
  std::map<std::string, lines> columns_;
  std::deque<logged_change> backlog_;
  filter is_first_withheld_;
  bool captures_markers_ = true;
  totals published_;
  std::jthread pump_;
};

} // namespace penstock::test
