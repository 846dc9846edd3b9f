#pragma once

#include "connectors/source_tables.hpp"
#include "migration/pace.hpp"
#include "migration/table_choice.hpp"

#include <string>
#include <vector>

namespace penstock {

/// A copy of a global table that differs from the one which is applied.
struct drift {
  /// Each as `describe` gives it.
  std::string copy;
  std::string applied;
  /// The target's table, in whose terms the `keys` are.
  const table* destination = nullptr;
  /// Up to a limit. None if the copy lacks a column of the key.
  std::vector<row_key> keys;
};

/// Rows that differ are read again for a moment, since no write reaches all copies at once.
[[nodiscard]] std::vector<drift> find_drift(source_tables& sources, const catalog& tables,
                                            const table_choice& only, const pace& time);

} // namespace penstock
