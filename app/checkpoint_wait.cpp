#include "app/checkpoint_wait.hpp"

#include "core/switchover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace penstock {
namespace {

constexpr std::chrono::milliseconds look_interval{20};
/// Until then, a job that has just been started shows why its last run stopped.
constexpr std::chrono::milliseconds time_to_claim{8000};

checkpoint_map read_lowest(const checkpoint_wait& wait) {
  std::vector<checkpoint_map> by_target;
  by_target.reserve(wait.job->targets.size());
  for (const job_target& each : wait.job->targets)
    by_target.push_back(wait.time.persist([&] { return each.read_checkpoints(); }));
  return lowest_of(by_target);
}

/// Returns the checkpoints of the stream's partitions, once each is as wanted.
template <class Test>
checkpoint_map await_all(const checkpoint_wait& wait, std::string_view goal, Test has_arrived) {
  const extent_map ends = wait.job->input->extents();
  std::int64_t least_backlog = std::numeric_limits<std::int64_t>::max();
  for (auto moved_at = pace::clock::now();; wait.time.rest(look_interval)) {
    checkpoint_map stored = read_lowest(wait);
    std::erase_if(stored, [&](const auto& entry) { return !ends.contains(entry.first); });
    std::optional<partition_id> late;
    std::int64_t backlog = 0;
    for (const auto& [partition, offsets] : ends) {
      const checkpoint& point = stored[partition];
      backlog += std::max<std::int64_t>(offsets.end - point.resume_at.offset, 0);
      if (!has_arrived(point, offsets) && (!late || !point.stopped.empty()))
        late = partition;
    }
    if (!late)
      return stored;

    wait.meanwhile();
    if (backlog < std::exchange(least_backlog, std::min(backlog, least_backlog)))
      moved_at = pace::clock::now();
    const std::string& stopped = stored[*late].stopped;
    if (pace::clock::now() >
        moved_at + (stopped.empty() ? wait.patience : std::min(wait.patience, time_to_claim)))
      throw failure{{.where = to_string(*late),
                     .what = fmt::format("job {} has not reached {} here{}{}", wait.job->plan->name,
                                         goal, stopped.empty() ? "" : ": ", stopped),
                     .effect = "no bucket moves",
                     .fix = "see `penstock status` and `penstock check` of that job; if its "
                            "producer is only behind, wait, or raise `patience` under [sync]"}};
  }
}

} // namespace

bool checkpoint_wait::for_marker(std::int64_t epoch) const {
  const checkpoint_map stored =
      await_all(*this, "the marker",
                [&](const checkpoint& point, extent) { return point.passage.epoch() >= epoch; });
  if (std::ranges::any_of(std::views::values(stored),
                          [&](const checkpoint& point) { return point.passage.epoch() > epoch; }))
    throw overtaken{};
  return std::ranges::any_of(std::views::values(stored),
                             [](const checkpoint& point) { return point.passage.has_strays; });
}

void checkpoint_wait::for_ends() const {
  await_all(*this, "the end", [](const checkpoint& point, extent offsets) {
    return std::max(point.resume_at.offset, offsets.first) >= offsets.end;
  });
}

} // namespace penstock
