#pragma once

#include "core/partition.hpp"

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace penstock {

/// In the order of how much each needs an operator.
enum class activity : std::uint8_t { idle, running, blocked, stopped };

/// The names are stored.
[[nodiscard]] std::string_view to_string(activity doing);
[[nodiscard]] std::optional<activity> parse_activity(std::string_view name);

constexpr std::chrono::seconds heartbeat_interval{1};

/// What a node says of itself to each target, at that interval.
struct node_report {
  /// That of its state folder, so it outlasts a restart.
  std::string node;
  std::string host;
  std::int64_t process = 0;
  /// Which of how many targets this copy is for.
  target_id target = 0;
  std::size_t target_count = 1;
  /// What the consumer group calls it. Empty until it has joined one.
  std::string member;
  activity doing = activity::idle;
  /// Why it is blocked or stopped.
  std::string cause;
  /// How long it has been blocked; or else, how long it has had these partitions.
  std::chrono::milliseconds lasted{};
  std::vector<partition_id> partitions;

  bool operator==(const node_report&) const = default;
};

/// A node's last report. Times are the target's, so the machines' clocks need not agree.
struct heartbeat {
  node_report said;
  /// Since 1970.
  std::chrono::milliseconds at{};
  std::chrono::milliseconds age{};
};

} // namespace penstock
