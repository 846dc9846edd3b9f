#pragma once

#include "app/preflight.hpp"
#include "app/report.hpp"
#include "core/cluster_view.hpp"

namespace penstock {

/// As `view_nodes`, with what this machine and the consumer group know of the nodes.
[[nodiscard]] std::vector<node_view> find_nodes(const preflight& job,
                                                std::span<const heartbeat> all);

/// Has `state`, `cause` and `since`.
[[nodiscard]] json condition_json(const condition& now);
[[nodiscard]] std::string condition_text(const condition& now);
[[nodiscard]] json nodes_json(std::span<const node_view> nodes);
[[nodiscard]] std::string nodes_text(std::span<const node_view> nodes);

/// Requires the targets reached.
[[nodiscard]] bool has_running_nodes(const preflight& job);

} // namespace penstock
