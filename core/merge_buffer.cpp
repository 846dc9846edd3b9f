#include "core/merge_buffer.hpp"

#include "core/sweep.hpp"

#include <algorithm>

namespace penstock {
namespace {

/// Of a full batch.
constexpr int least_share_for_further_lanes = 8;

/// The fewer, the more time a partition that lags has to fill the gaps between their keys.
constexpr std::size_t oldest_batches_in_a_sweep = 8;

void merge(change& older, change newer, receipt& paid) {
  paid.freed_bytes += older.cost_bytes() + newer.cost_bytes();
  if (newer.needs_recheck && newer.wanted.removes && older.wanted.writes)
    older.overtaken = older.wanted.image;
  if (newer.overtaken.size() > 0)
    older.overtaken = std::move(newer.overtaken);
  older.wanted.absorb(std::move(newer.wanted));
  older.taken = newer.taken;
  older.needs_recheck = older.needs_recheck || newer.needs_recheck;
  older.offset = newer.offset;
  older.whole_offset = std::max(older.whole_offset, newer.whole_offset);
  paid.freed_bytes -= older.cost_bytes();
  // Safe although nothing is written yet: the older parcel keeps the checkpoint behind both.
  ++paid.settled[{newer.parcel, newer.owner}];
  ++paid.counts.merged;
}

} // namespace

receipt merge_buffer::add(std::vector<change> arrivals) {
  receipt paid{.target = home_};
  for (change& arrival : arrivals) {
    waiting_bytes_ += arrival.cost_bytes();
    if (const auto found = newest_.find(std::string_view{arrival.key.bytes()});
        found != newest_.end()) {
      // Across claims, one half could be fenced and the other not.
      if (found->second->owner == arrival.owner) {
        merge(*found->second, std::move(arrival), paid);
        continue;
      }
      newest_.erase(found);
    }
    change& entry = waiting_.emplace_back(std::move(arrival));
    newest_.emplace(entry.key.bytes(), &entry);
  }
  waiting_bytes_ -= paid.freed_bytes;
  return paid;
}

std::vector<change> merge_buffer::take(std::size_t lane) {
  std::vector<change> taken;
  if (lanes_.at(lane).busy || !is_worth_a_lane())
    return taken;

  begin_sweep_if_due();
  const std::size_t most = std::min(waiting_.size(), limits_.changes);
  taken.reserve(most);
  key_set keys;
  keys.reserve(most);
  key_set passed_over; // Nothing overtakes a change that it shares a key with.
  std::size_t passes = 0;
  std::int64_t bytes = 0;
  for (auto next = waiting_.begin(); next != waiting_.end() && taken.size() < limits_.changes &&
                                     bytes < limits_.bytes && passes < limits_.changes;) {
    if (in_flight(*next) || passed_over.overlaps(*next) || keys.has_row_of(*next)) {
      passed_over.add(*next++);
      ++passes;
      continue;
    }
    keys.add(*next);
    bytes += next->cost_bytes();
    unindex(*next);
    taken.push_back(std::move(*next));
    next = waiting_.erase(next);
  }
  waiting_bytes_ -= bytes;
  left_in_sweep_ -= std::min(left_in_sweep_, taken.size());
  lanes_[lane] = {.busy = !taken.empty(), .keys = std::move(keys)};
  return taken;
}

void merge_buffer::release(std::size_t lane) {
  lanes_.at(lane) = {};
  delays_ = 0;
}

bool merge_buffer::is_worth_a_lane() const {
  return std::ranges::none_of(lanes_, &lane_state::busy) || delays_ > 1 ||
         waiting_.size() * least_share_for_further_lanes >= limits_.changes ||
         waiting_bytes_ * least_share_for_further_lanes >= limits_.bytes;
}

void merge_buffer::begin_sweep_if_due() {
  if (left_in_sweep_ > 0 || waiting_.size() <= limits_.changes)
    return;
  left_in_sweep_ = order_for_sweep(waiting_, limits_.changes * oldest_batches_in_a_sweep);
}

bool merge_buffer::in_flight(const change& entry) const {
  return std::ranges::any_of(lanes_,
                             [&](const lane_state& lane) { return lane.keys.overlaps(entry); });
}

void merge_buffer::unindex(const change& entry) {
  const auto found = newest_.find(std::string_view{entry.key.bytes()});
  if (found != newest_.end() && found->second == &entry)
    newest_.erase(found);
}

} // namespace penstock
