#pragma once

#include "core/ownership.hpp"
#include "core/rule.hpp"

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace penstock {

/// Which buckets a person asks to move.
struct move_request {
  sync_side to = sync_side::new_side;
  /// Of the buckets, from the lowest: those that the new side is to have.
  std::optional<int> percent;
  /// Values of the buckets' column.
  std::vector<std::string> allowed;
  /// Empty for all.
  std::set<std::string> units;
};

/// Those that are not on that side yet. `moved` are the new side's. Throws `failure`.
[[nodiscard]] bucket_set choose_buckets(std::span<const rule> rules, const bucket_set& moved,
                                        const move_request& asked);

} // namespace penstock
