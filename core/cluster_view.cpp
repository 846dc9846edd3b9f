#include "core/cluster_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace penstock {
namespace {

constexpr std::chrono::seconds overdue_after{4};
/// Longer than a heartbeat can be kept waiting by an errand that meets a lock.
constexpr std::chrono::seconds lost_after{15};
constexpr std::chrono::seconds rebalance_allowance{4};
constexpr std::chrono::hours forgotten_after{1};

condition condition_of(const heartbeat& last, const liveness& is_alive) {
  const node_report& said = last.said;
  if (said.doing == activity::stopped)
    return {activity::stopped, said.cause, last.at};
  if (!is_alive(last).value_or(last.age < lost_after))
    return {activity::stopped, "it was killed, frozen or cut off, and gave no cause", last.at};
  if (said.doing == activity::blocked)
    return {activity::blocked, said.cause, last.at - said.lasted};
  if (is_overdue(last))
    return {
        activity::blocked,
        "it has written no heartbeat: the target is locked or out of its reach, or it is frozen",
        last.at};
  return {said.doing};
}

bool is_stopped(const node_view& node) {
  return node.now.doing == activity::stopped;
}

std::chrono::milliseconds age_of(const node_view& node) {
  return node.last.age;
}

/// A partition with lag that no running node has. While the group is changing that is no news.
std::optional<condition> find_orphan(std::span<const node_view> nodes,
                                     std::span<const partition_id> lagging) {
  std::set<partition_id> read;
  std::chrono::milliseconds last_change{};
  for (const node_view& node : nodes) {
    const auto& [said, at, age] = node.last;
    if (!is_stopped(node)) {
      if (said.lasted < rebalance_allowance)
        return std::nullopt;
      read.insert(said.partitions.begin(), said.partitions.end());
    }
    last_change = std::max(last_change, is_stopped(node) ? at : at - said.lasted);
  }
  for (const partition_id& partition : lagging)
    if (!read.contains(partition))
      return condition{activity::blocked,
                       fmt::format("no running node has {} yet", to_string(partition)),
                       last_change};
  return std::nullopt;
}

} // namespace

bool is_overdue(const heartbeat& last) {
  return last.age >= overdue_after;
}

std::vector<node_view> view_nodes(std::span<const heartbeat> all, const liveness& is_alive) {
  std::map<std::string, heartbeat> newest;
  for (const heartbeat& last : all)
    if (auto& known = newest.try_emplace(last.said.node, last).first->second; last.age < known.age)
      known = last;
  std::vector<node_view> nodes;
  for (const heartbeat& last : std::views::values(newest))
    nodes.push_back({last, condition_of(last, is_alive)});
  if (nodes.empty())
    return nodes;
  const auto youngest = age_of(std::ranges::min(nodes, {}, age_of));
  std::erase_if(nodes, [&](const node_view& node) {
    return is_stopped(node) && age_of(node) > forgotten_after && age_of(node) > youngest;
  });
  return nodes;
}

condition view_job(std::span<const node_view> nodes, std::span<const partition_id> lagging) {
  if (nodes.empty())
    return {.cause = "no node has run"};
  if (std::ranges::all_of(nodes, is_stopped))
    return std::ranges::min(nodes, {}, age_of).now;
  condition worst{lagging.empty() ? activity::idle : activity::running};
  for (const node_view& node : nodes)
    if (!is_stopped(node) && node.now.doing > worst.doing)
      worst = node.now;
  return worst.doing == activity::blocked ? worst : find_orphan(nodes, lagging).value_or(worst);
}

} // namespace penstock
