#include "core/newcomer_gate.hpp"

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

constexpr std::chrono::seconds rest_without_brokers{5};

} // namespace

void newcomer_gate::note(const reading& wanted, bool is_new) {
  const partition_id& partition = wanted.owner->partition;
  newcomers_.erase(partition);
  if (is_new && partition.number > 0)
    newcomers_[partition].wanted = wanted;
}

bool newcomer_gate::stops(const parcel& arrival) {
  const auto found = newcomers_.find(arrival.owner->partition);
  if (found == newcomers_.end() || found->second.wanted.owner != arrival.owner ||
      arrival.next.offset == 0)
    return false;
  found->second.reached = std::max(found->second.reached, stage::stopped);
  return true;
}

bool newcomer_gate::wants_ends(time_point now) {
  bool wants = false;
  for (newcomer& entry : std::views::values(newcomers_)) {
    if (entry.reached == stage::stopped && now >= ends_due_) {
      entry.reached = stage::asking;
      wants = true;
    }
  }
  return wants;
}

void newcomer_gate::note_ends(const std::optional<extent_map>& ends, time_point now) {
  if (!ends)
    ends_due_ = now + rest_without_brokers;
  for (auto& [partition, entry] : newcomers_) {
    if (entry.reached != stage::asking)
      continue;
    entry.reached = ends ? stage::waiting : stage::stopped;
    if (ends)
      entry.elders = {ends->lower_bound({partition.topic, 0}), ends->lower_bound(partition)};
  }
}

std::vector<reading> newcomer_gate::release(const checkpoint_map& stored) {
  std::vector<reading> released;
  std::erase_if(newcomers_, [&](const auto& keyed) {
    const newcomer& entry = keyed.second;
    const bool may_go = entry.reached == stage::waiting && has_passed(stored, entry.elders);
    if (may_go)
      released.push_back(entry.wanted);
    return may_go;
  });
  return released;
}

std::vector<partition_id> newcomer_gate::waiting() const {
  std::vector<partition_id> all;
  for (const auto& [partition, entry] : newcomers_)
    if (entry.reached == stage::waiting)
      all.push_back(partition);
  return all;
}

bool newcomer_gate::is_stuck(const checkpoint_map& stored) const {
  return std::ranges::any_of(std::views::values(newcomers_), [&](const newcomer& entry) {
    return std::ranges::any_of(entry.elders, [&](const auto& elder) {
      const auto found = stored.find(elder.first);
      return found != stored.end() && !found->second.stopped.empty() &&
             found->second.resume_at.offset < elder.second.end;
    });
  });
}

} // namespace penstock
