#include "core/sweep.hpp"

#include "core/affinity.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

namespace penstock {

std::size_t order_for_sweep(std::list<change>& waiting, std::size_t oldest) {
  using place = std::list<change>::iterator;
  const row_key highest =
      std::ranges::max(waiting | std::views::take(oldest) | std::views::transform(&change::key));
  const auto is_covered = [&](const change& entry) { return entry.key <= highest; };
  const auto end = std::ranges::find_if(waiting | std::views::reverse, is_covered).base();

  key_set ahead;
  ahead.reserve(waiting.size());
  for (const change& entry : std::ranges::subrange{waiting.begin(), end})
    if (!entry.wanted.writes)
      ahead.add_values(entry);

  std::vector<std::pair<row_key, place>> free; // With a copy of the key, to sort within the cache.
  free.reserve(waiting.size());
  std::size_t age = 0;
  std::size_t oldest_left_behind = 0;
  for (auto next = waiting.begin(); next != end; ++next, ++age) {
    if (is_covered(*next) &&
        !(next->wanted.writes ? ahead.overlaps(*next) : ahead.has_row_of(*next)))
      free.emplace_back(next->key, next);
    else if (age < oldest)
      ++oldest_left_behind;
    ahead.add(*next);
  }
  std::ranges::sort(free, std::ranges::greater{}, &std::pair<row_key, place>::first);
  for (const auto& [key, entry] : free)
    waiting.splice(waiting.begin(), waiting, entry);
  return free.size() + oldest_left_behind;
}

} // namespace penstock
