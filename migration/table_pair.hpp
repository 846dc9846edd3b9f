#pragma once

#include "connectors/source_tables.hpp"
#include "core/row_comparison.hpp"

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace penstock {

/// A table of the target with the source tables that go to it, and how they are compared.
struct table_pair {
  enum class method : std::uint8_t {
    checksums, ///< The servers hash the same ranges of keys.
    rows,      ///< The same ranges are read from each.
    lookups    ///< No range has the same rows on each side, so they are looked up in the other.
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
  feeder_list feeders;
  method how = method::checksums;
  /// The sources' first, and then the target. A table that goes to shards is a side of only one.
  std::vector<side> sides;
  /// What the target's side points to, if its row key is no index.
  std::shared_ptr<const table> ranged;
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

/// Pairs the tables of one target.
class table_matcher {
public:
  table_matcher(target& link, source_tables& sources) : link_{&link}, sources_{&sources} {}

  /// Throws `failure` if the table cannot be compared.
  [[nodiscard]] table_pair pair(const table& destination);

private:
  target* link_;
  source_tables* sources_;
  /// Thousands of shards have the same feeders and the same definition.
  std::map<std::pair<const void*, const table*>, table_pair> models_;
  std::set<const feeder*> led_;
};

} // namespace penstock
