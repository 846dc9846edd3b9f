#pragma once

#include "core/change.hpp"
#include "core/versioned_store.hpp"

namespace penstock {

/// The write protocol for one table of a store without transactions:
///
///  1. An edit that needs nothing of the row is written unread, under the version of its offset.
///  2. Any other, and one that was turned down, reads the row. If its stamp covers the change, that
///     is stale. If not, the claim is checked, and the row is written under a higher version than
///     it has. Whoever loses a race reads again.
///  3. To hold a row, store its record, and then give the old row the record's version. So any
///     later write voids the record without looking for it, and no earlier one can land.
///
/// A frozen node can write only what the next owner reads again, and under no higher version.

/// A row's state as it was read.
struct row_state {
  stored_row stored;
  shelf_slot slot;

  /// Whether the slot has a record that no write has voided.
  [[nodiscard]] bool is_held() const;
  /// The least under which it may be written.
  [[nodiscard]] seq_no next_version(seq_no floor) const;
};

[[nodiscard]] std::vector<row_state> read_states(versioned_rows& rows, versioned_job& job,
                                                 const table& target,
                                                 std::span<const row_key> keys);

/// Requires one change for each row.
[[nodiscard]] outcomes write_versioned(versioned_rows& rows, versioned_job& job,
                                       const table& target, std::span<const change* const> changes,
                                       const epoch& now);

/// Tries held rows again, and clears the records that are void. Returns how many are gone.
[[nodiscard]] std::int64_t release_versioned(versioned_rows& rows, versioned_job& job,
                                             const table& target, std::span<const row_key> keys);

} // namespace penstock
