#include "core/finding.hpp"

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr std::array<std::string_view, 7> names{"pending",   "unchecked",  "missing",  "extra",
                                                "different", "duplicated", "misplaced"};

template <class Map>
auto entry_of(const Map& all, const partition_id& partition) {
  const auto found = all.find(partition);
  return found == all.end() ? typename Map::mapped_type{} : found->second;
}

} // namespace

std::string_view to_string(verdict kind) {
  return names.at(static_cast<std::size_t>(kind));
}

std::optional<verdict> parse_verdict(std::string_view name) {
  const auto* const found = std::ranges::find(names, name);
  if (found == names.end())
    return std::nullopt;
  return static_cast<verdict>(found - names.begin());
}

std::int64_t total_differences(const verdict_counts& counts) {
  std::int64_t total = 0;
  for (const auto& [kind, count] : counts)
    total += is_difference(kind) ? count : 0;
  return total;
}

mark_map marks_at(const checkpoint_map& places, std::int64_t gap) {
  mark_map marks;
  for (const auto& [partition, point] : places)
    marks[partition] = {point.resume_at, gap};
  return marks;
}

mark_map marks_to_advance(const mark_map& seen, mark_map reached, const mark_map& stored,
                          const checkpoint_map& checkpoints) {
  std::erase_if(reached, [&](const auto& entry) {
    const auto& [partition, mark] = entry;
    return entry_of(stored, partition).gap != entry_of(seen, partition).gap ||
           mark.at.offset > entry_of(checkpoints, partition).resume_at.offset;
  });
  for (auto& [partition, mark] : reached) {
    const verified_mark now = entry_of(stored, partition);
    if (mark.gap == now.gap && mark.at.offset < now.at.offset)
      mark.at = now.at;
    if (mark.basis == 0)
      mark.basis = now.basis;
  }
  return reached;
}

} // namespace penstock
