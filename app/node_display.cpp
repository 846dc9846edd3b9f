#include "app/node_display.hpp"

#include "state/node_identity.hpp"

#include <absl/time/time.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace penstock {
namespace {

std::string utc(std::chrono::milliseconds time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixMillis(time.count()),
                          absl::UTCTimeZone());
}

bool is_silent(const heartbeat& last) {
  return is_overdue(last) && last.said.doing != activity::stopped;
}

} // namespace

std::vector<node_view> find_nodes(const preflight& job, std::span<const heartbeat> all) {
  std::optional<roster> group;
  try {
    if (job.extents && std::ranges::any_of(all, is_silent))
      group = job.input->find_roster();
  } catch (const failure&) { // NOLINT(bugprone-empty-catch): the heartbeat's age decides instead.
  }
  return view_nodes(all, [&](const heartbeat& last) -> std::optional<bool> {
    const std::optional<bool> runs = is_running_here(job.plan->state_dir, last.said.node);
    if (runs == false || !group || last.said.member.empty())
      return runs;
    // One that the group has expelled may exist, but is of no use.
    return group->members.contains(last.said.member) ? std::optional{true} : std::nullopt;
  });
}

json condition_json(const condition& now) {
  return {{"state", to_string(now.doing)},
          {"cause", now.cause.empty() ? json() : json(now.cause)},
          {"since", now.since ? json(utc(*now.since)) : json()}};
}

std::string condition_text(const condition& now) {
  return fmt::format("{}{}{}", to_string(now.doing), now.since ? " since " + utc(*now.since) : "",
                     now.cause.empty() ? "" : ": " + now.cause);
}

json nodes_json(std::span<const node_view> nodes) {
  json listed = json::array();
  for (const auto& [last, now] : nodes) {
    json& entry = listed.emplace_back(json{{"node", last.said.node},
                                           {"host", last.said.host},
                                           {"process", last.said.process},
                                           {"seen", utc(last.at)}});
    entry.update(condition_json(now));
    json& partitions = entry["partitions"] = json::array();
    for (const partition_id& partition : last.said.partitions)
      if (now.doing != activity::stopped)
        partitions.push_back(to_string(partition));
  }
  return listed;
}

std::string nodes_text(std::span<const node_view> nodes) {
  std::vector<std::vector<std::string>> rows{{"HOST", "PROCESS", "PARTITIONS", "STATE"}};
  for (const auto& [last, now] : nodes)
    rows.push_back(
        {last.said.host, std::to_string(last.said.process),
         now.doing == activity::stopped ? "-" : std::to_string(last.said.partitions.size()),
         condition_text(now)});
  return tabulate(rows);
}

bool has_running_nodes(const preflight& job) {
  std::vector<heartbeat> all;
  for (const job_target& each : job.targets)
    std::ranges::move(each.link->records().list_heartbeats(), std::back_inserter(all));
  return std::ranges::any_of(find_nodes(job, all), [](const node_view& node) {
    return node.now.doing != activity::stopped;
  });
}

} // namespace penstock
