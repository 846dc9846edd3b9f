#pragma once

#include "core/node_report.hpp"

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace penstock {

/// How a node, or the whole job, stands.
struct condition {
  activity doing = activity::stopped;
  std::string cause;
  /// By a target's clock. Set for what is blocked or stopped, where it is known.
  std::optional<std::chrono::milliseconds> since;

  bool operator==(const condition&) const = default;
};

struct node_view {
  heartbeat last;
  condition now;
};

/// Whether a node's process exists, where something other than its heartbeat shows that.
using liveness = std::function<std::optional<bool>(const heartbeat&)>;

/// Whether a node that runs, and can write to the target, would have reported since.
[[nodiscard]] bool is_overdue(const heartbeat& last);

/// Takes the heartbeats on all targets. Leaves out nodes that stopped long ago, except the last.
[[nodiscard]] std::vector<node_view> view_nodes(std::span<const heartbeat> all,
                                                const liveness& is_alive);

/// `lagging` are the partitions that have messages to apply.
[[nodiscard]] condition view_job(std::span<const node_view> nodes,
                                 std::span<const partition_id> lagging);

} // namespace penstock
