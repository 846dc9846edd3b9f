#include "core/sweep.hpp"

#include "core/affinity.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

namespace penstock {

void order_for_sweep(std::list<change>& waiting, std::size_t count) {
  using place = std::list<change>::iterator;
  key_set ahead;
  ahead.reserve(count);
  for (const change& entry : waiting | std::views::take(count))
    if (!entry.wanted.writes)
      ahead.add_values(entry);

  std::vector<std::pair<row_key, place>> free; // With a copy of the key, to sort within the cache.
  free.reserve(count);
  for (auto next = waiting.begin(); count > 0 && next != waiting.end(); ++next, --count) {
    if (!(next->wanted.writes ? ahead.overlaps(*next) : ahead.has_row_of(*next)))
      free.emplace_back(next->key, next);
    ahead.add(*next);
  }
  std::ranges::sort(free, std::ranges::greater{}, &std::pair<row_key, place>::first);
  for (const auto& [key, entry] : free)
    waiting.splice(waiting.begin(), waiting, entry);
}

} // namespace penstock
