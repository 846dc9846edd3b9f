#pragma once

#include "tests/rig/trial.hpp"
#include "tests/support/topic.hpp"

namespace penstock::test {

/// A trial that reads a topic of its own, into a table of seats.
struct kafka_trial : trial {
  static constexpr int partitions = 4;
  static constexpr int seats = 200;

  /// `kept` are the topic's settings.
  kafka_trial(const std::string& address, const std::string& engine,
              const std::map<std::string, std::string>& kept = {});

  /// Sets `input`. Each of these is more TOML: for `properties`, after a comma; and for `[stream]`.
  void configure(const std::string& properties, const std::string& keys = "");

  /// Sends one row, and waits for the broker.
  void seat(int partition, int id, int place);
  /// Every row takes the place of a neighbour, which is on another partition.
  void move_everyone();
  /// After `move_everyone` alone.
  [[nodiscard]] bool is_right();
  [[nodiscard]] bool reaches(std::int64_t offsets) const;

  std::string brokers;
  topic stream;
  std::string topics = '"' + stream.name() + '"';
  int round = 0;
};

/// Whether the node's last assignment was of this many partitions.
[[nodiscard]] bool has_share(const process& node, int count);
/// How often it has been left with none, as every rebalance does.
[[nodiscard]] std::size_t rebalances(const process& node);

} // namespace penstock::test
