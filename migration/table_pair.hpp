#pragma once

#include "connectors/source_tables.hpp"
#include "core/row_comparison.hpp"

#include <string>
#include <vector>

namespace penstock {

/// A table of the target with the source tables that go to it, and how they are compared.
struct table_pair {
  enum class method : std::uint8_t {
    checksums, ///< The servers hash the same ranges of keys.
    rows,      ///< The same ranges are read from each.
    lookups    ///< They order keys differently, so each side's rows are looked up in the other.
  };

  struct side {
    /// Null for the target.
    const feeder* from = nullptr;
    /// Its key is that of its ranges.
    const table* definition = nullptr;
    /// Its columns for `comparison.columns`.
    std::vector<std::size_t> hashed;
  };

  [[nodiscard]] const table& destination() const { return *comparison.destination; }

  row_comparison comparison;
  method how = method::checksums;
  /// The sources' first, and then the target.
  std::vector<side> sides;
  /// Whether the target may spell a key otherwise than its source row does, as 7 for '007'.
  bool respells_keys = false;
  /// How many rows to read at once.
  std::size_t page_rows = 0;
  /// Of the destination.
  std::vector<std::size_t> ignored;
  /// In words: all that "equal" does not cover.
  std::vector<std::string> allowances;
};

[[nodiscard]] std::string_view to_string(table_pair::method how);

/// Throws `failure` if the table cannot be compared.
[[nodiscard]] table_pair pair_table(const table& destination, target& link, source_tables& sources);

} // namespace penstock
