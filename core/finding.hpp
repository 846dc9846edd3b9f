#pragma once

#include "core/partition.hpp"
#include "core/row_key.hpp"
#include "core/schema.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// What is known of a key whose rows did not match.
enum class verdict : std::uint8_t {
  pending,   ///< A change may have been on its way.
  unchecked, ///< It never rested for long enough.
  missing,   ///< From the target.
  extra,     ///< In the target.
  different,
  duplicated, ///< Several rows of one side have it.
  misplaced   ///< In the target, whose rule puts its values in another shard.
};

/// The names are stored.
[[nodiscard]] std::string_view to_string(verdict kind);
[[nodiscard]] std::optional<verdict> parse_verdict(std::string_view name);

[[nodiscard]] constexpr bool is_difference(verdict kind) {
  return kind > verdict::unchecked;
}

/// A key of a target's table that has not been found equal.
struct finding {
  table_name table;
  /// The table may have another key by the time that this is read.
  std::vector<std::string> key_columns;
  row_key key;
  verdict kind = verdict::pending;
  /// Those that differ.
  std::vector<std::string> columns;
  /// The latest rounds in a row in which the key rested, or did not. One of them is zero.
  int calm_rounds = 0;
  int restless_rounds = 0;
  /// New with each write, so that nobody clears a finding which is newer than their comparison.
  std::int64_t stamp = 0;

  bool operator==(const finding&) const = default;
};

using verdict_counts = std::map<verdict, std::int64_t>;

[[nodiscard]] std::int64_t total_differences(const verdict_counts& counts);

/// Every key of a partition's messages before `at` was found equal, or is stored as a finding.
struct verified_mark {
  position at;
  /// Unless this is zero, the keys of some of those messages are unknown. Each gap has another.
  std::int64_t gap = 0;
  /// Stands for the tables and rules of the last comparison of all rows. Zero if there was none.
  std::int64_t basis = 0;

  bool operator==(const verified_mark&) const = default;
};
using mark_map = std::map<partition_id, verified_mark>;

[[nodiscard]] mark_map marks_at(const checkpoint_map& places, std::int64_t gap = 0);

/// Those of `reached` that may replace the `stored` ones, for a checker that set out from `seen`.
/// A mark stays if a gap has opened since, never passes its checkpoint, and keeps its basis unless
/// it is given one.
[[nodiscard]] mark_map marks_to_advance(const mark_map& seen, mark_map reached,
                                        const mark_map& stored, const checkpoint_map& checkpoints);

} // namespace penstock
