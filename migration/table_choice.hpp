#pragma once

#include "core/catalog.hpp"

#include <string>
#include <vector>

namespace penstock {

/// The tables that `--tables` names.
struct table_choice {
  /// Globs over TABLE or DATABASE.TABLE. Empty for all.
  std::vector<std::string> patterns;

  [[nodiscard]] bool is_all() const { return patterns.empty(); }
  [[nodiscard]] bool covers(const table_name& name, naming names) const;
};

} // namespace penstock
