#pragma once

#include "core/change.hpp"

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <span>

namespace penstock {

/// Folds letter case and trailing spaces, as most collations do.
[[nodiscard]] unique_hints hint_unique_values(const table& destination,
                                              std::span<const value> cells);

/// The row keys and unique values that some changes touch, as hashes. Two keys that share a hash
/// only wait for each other needlessly.
class key_set {
public:
  /// For about this many changes.
  void reserve(std::size_t changes) { hashes_.reserve(2 * changes); }
  void add(const change& entry);
  /// Without its row.
  void add_values(const change& entry);

  [[nodiscard]] bool has_row_of(const change& entry) const;
  /// Whether `entry` shares its row, or a unique value before or after.
  [[nodiscard]] bool overlaps(const change& entry) const;

private:
  absl::flat_hash_set<std::uint64_t> hashes_;
};

} // namespace penstock
