#include "core/lag_clock.hpp"

#include <algorithm>

namespace penstock {
namespace {

constexpr std::size_t most_sightings = 64;

} // namespace

void lag_clock::note(const extent_map& ends, moment at) {
  for (const auto& [partition, offsets] : ends) {
    std::deque<sighting>& history = seen_[partition];
    if (!history.empty() && offsets.end < history.back().end) // It was made anew.
      history.clear();
    if (offsets.end == offsets.first || (!history.empty() && offsets.end == history.back().end))
      continue;
    history.push_back({offsets.end, at});
    if (history.size() <= most_sightings)
      continue;
    // The one goes whose neighbours are nearest for their age, so each lag keeps its precision.
    const auto gap = [&](std::size_t index) {
      return static_cast<double>((history[index + 1].at - history[index - 1].at).count()) /
             static_cast<double>((at - history[index - 1].at).count() + 1);
    };
    std::size_t least = 1;
    for (std::size_t index = 2; index + 1 < history.size(); ++index)
      least = gap(index) < gap(least) ? index : least;
    history.erase(history.begin() + static_cast<std::ptrdiff_t>(least));
  }
}

lag_clock::moment lag_clock::lag(const checkpoint_map& reached, moment now) const {
  moment longest{};
  for (const auto& [partition, history] : seen_) {
    const auto point = reached.find(partition);
    const auto first = std::ranges::upper_bound(
        history, point == reached.end() ? 0 : point->second.resume_at.offset, {}, &sighting::end);
    if (first != history.end())
      longest = std::max(longest, now - first->at);
  }
  return longest;
}

} // namespace penstock
