#include "app/standing.hpp"

#include "app/node_display.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace penstock {
namespace {

json or_null(std::optional<std::int64_t> number) {
  return number ? json(*number) : json();
}

std::string or_dash(std::optional<std::int64_t> number) {
  return number ? std::to_string(*number) : "-";
}

/// How far one target has come, or all of them.
class progress_table {
public:
  /// A partition that the job no longer lists is left out, unless the stream cannot be asked.
  progress_table(const checkpoint_map& stored, const std::optional<extent_map>& extents)
      : knows_ends_{extents.has_value()} {
    for (const auto& [partition, offsets] : extents.value_or(extent_map{}))
      partitions_[partition] = {.end = offsets.end, .lag = offsets.end - offsets.first};
    for (const auto& [partition, point] : stored) {
      if (extents && !extents->contains(partition))
        continue;
      standing& now = partitions_[partition];
      now.offset = point.resume_at.offset;
      now.stopped = point.stopped;
      if (now.end)
        now.lag = std::max<std::int64_t>(*now.end - *now.offset, 0);
    }
  }

  [[nodiscard]] std::optional<std::int64_t> lag() const {
    std::int64_t sum = 0;
    for (const auto& [partition, now] : partitions_)
      sum += now.lag.value_or(0);
    return knows_ends_ ? std::optional{sum} : std::nullopt;
  }

  [[nodiscard]] std::vector<partition_id> lagging() const {
    std::vector<partition_id> all;
    for (const auto& [partition, now] : partitions_)
      if (now.lag > 0)
        all.push_back(partition);
    return all;
  }

  [[nodiscard]] bool has_stopped() const {
    return std::ranges::any_of(partitions_,
                               [](const auto& entry) { return !entry.second.stopped.empty(); });
  }

  [[nodiscard]] json as_json() const {
    json listed = json::array();
    for (const auto& [partition, now] : partitions_)
      listed.push_back(
          {{"topic", partition.topic},
           {"partition",
            partition.number == partition_id::whole_file ? json() : json(partition.number)},
           {"offset", or_null(now.offset)},
           {"end", or_null(now.end)},
           {"lag", or_null(now.lag)},
           {"stopped", now.stopped.empty() ? json() : json(now.stopped)}});
    return listed;
  }

  [[nodiscard]] std::string as_text() const {
    std::vector<std::vector<std::string>> rows{{"PARTITION", "OFFSET", "END", "LAG", ""}};
    for (const auto& [partition, now] : partitions_)
      rows.push_back({to_string(partition), or_dash(now.offset), or_dash(now.end), or_dash(now.lag),
                      now.stopped.empty() ? "" : "stopped: " + now.stopped});
    return tabulate(rows);
  }

private:
  struct standing {
    std::optional<std::int64_t> offset;
    std::optional<std::int64_t> end;
    std::optional<std::int64_t> lag;
    std::string stopped;
  };

  std::map<partition_id, standing> partitions_;
  bool knows_ends_;
};

/// What the targets say, together.
struct findings {
  /// Of those that answered.
  std::vector<checkpoint_map> stored;
  std::map<std::string, checkpoint_map> by_target;
  std::vector<heartbeat> heartbeats;
  json targets = json::array();
  std::vector<std::vector<std::string>> target_rows{{"TARGET", "LAG", "HELD"}};
  json held = json::array();
  std::string held_text;
  std::int64_t rows_held = 0;
  std::int64_t differences = 0;
  std::int64_t unchecked = 0;

  void add(preflight& job, const job_target& each) {
    json& entry = targets.emplace_back(json{{"name", each.address.name},
                                            {"lag", {}},
                                            {"rows_held", {}},
                                            {"partitions", {}},
                                            {"differences", {}}});
    auto& cells = target_rows.emplace_back(std::vector<std::string>{each.address.name, "-", "-"});
    if (!each.link)
      return;
    const auto counts = each.count_held();
    for (const auto& [name, rows] : counts) {
      held.push_back({{"table", to_string(name)}, {"rows", rows}, {"target", each.address.name}});
      held_text += printable(fmt::format("{} held for {}{}", count_of(rows, "row"),
                                         job.prefix_of(each), to_string(name))) +
                   "\n";
    }
    rows_held += total_held(counts);
    verdict_counts verdicts = each.link->findings().count();
    differences += total_differences(verdicts);
    unchecked += verdicts[verdict::unchecked];
    std::ranges::move(each.link->records().list_heartbeats(), std::back_inserter(heartbeats));
    const progress_table progress{
        stored.emplace_back(by_target[each.address.name] = each.read_checkpoints()), job.extents};
    entry.update({{"lag", or_null(progress.lag())},
                  {"rows_held", total_held(counts)},
                  {"partitions", progress.as_json()},
                  {"differences", total_differences(verdicts)}});
    cells = {each.address.name, or_dash(progress.lag()), std::to_string(total_held(counts))};
  }

  [[nodiscard]] std::string differences_text() const {
    if (differences + unchecked == 0)
      return {};
    return fmt::format("{} found different, {} unchecked; see `penstock verify --known`\n",
                       count_of(differences, "row"), unchecked);
  }
};

} // namespace

std::optional<job_standing> find_standing(preflight& job) {
  findings found;
  for (const job_target& each : job.targets)
    job.attempt(each.address.location, [&] { found.add(job, each); });
  if (found.stored.empty())
    return std::nullopt;

  const progress_table progress{lowest_of(found.stored), job.extents};
  const std::vector<node_view> nodes = find_nodes(job, found.heartbeats);
  const condition whole = view_job(nodes, progress.lagging());
  job_standing now{.result = {{"job", job.plan->name},
                              {"lag", or_null(progress.lag())},
                              {"partitions", progress.as_json()},
                              {"held", found.held},
                              {"rows_held", found.rows_held}},
                   .checkpoints = found.by_target};
  now.result.update(condition_json(whole));
  now.result.update({{"nodes", nodes_json(nodes)},
                     {"targets", found.targets},
                     {"differences", found.differences},
                     {"unchecked", found.unchecked}});
  now.text = fmt::format(
      "{} is {}\n\n{}{}\n{}{}{}", job.plan->name, printable(condition_text(whole)),
      nodes.empty() ? "" : nodes_text(nodes) + "\n", progress.as_text(),
      job.targets.size() > 1 ? tabulate(found.target_rows) + "\n" : "",
      found.rows_held == 0 && found.stored.size() == job.targets.size() ? "no rows are held\n"
                                                                        : found.held_text,
      found.differences_text());
  if (progress.has_stopped() || !job.passed())
    now.status = exit_status::failed;
  else if (found.rows_held + found.differences > 0)
    now.status = exit_status::rows_held;
  return now;
}

} // namespace penstock
