#pragma once

#include "core/change.hpp"
#include "core/held_row.hpp"
#include "core/transaction.hpp"

#include <span>
#include <vector>

/// The write protocol, for one table within one transaction:
///
///  1. Write by row key only.
///  2. Hold an image that cannot be written, and leave the old row in place.
///  3. Displace a blocking row whose own newest image gives up the value.
///  4. Supersede a held image with any newer change to its row.
///  5. Retry held rows by the same steps.
namespace penstock {

struct write_result {
  /// For each change or record: why it is held now, if it is.
  std::vector<std::optional<hold_cause>> held;
  /// Records that are gone.
  std::int64_t superseded = 0;
  /// Whether any unique value was contested.
  bool met_conflict = false;
};

/// Either way ends alike. A refused statement wastes its work, and a needless probe wastes its own.
enum class outlook : std::uint8_t {
  calm,     ///< Write first, and probe if that is refused.
  contested ///< Probe first, for the changes that take a new unique value.
};

/// Requires one change for each row key, and their tokens locked.
[[nodiscard]] write_result write_changes(transaction& store, const table& target,
                                         std::span<const change* const> changes,
                                         outlook expected = outlook::calm);

/// Requires the records locked.
[[nodiscard]] write_result write_held_rows(transaction& store, const table& target,
                                           std::vector<held_row> records);

} // namespace penstock
