#pragma once

#include "core/schema.hpp"

#include <string>

namespace penstock {

/// A type as the catalogs have it.
struct postgresql_type {
  /// As format_type gives it with no modifier.
  std::string name;
  int modifier = -1;
  /// Of an enum.
  std::optional<std::vector<std::string>> labels;
};

/// A nameless column of that type.
[[nodiscard]] column postgresql_column(const postgresql_type& type);

/// As `dialect::stored_as`, for a column of another engine.
[[nodiscard]] column stored_in_postgresql(const column& shape);

/// Of a column that one of those gave, as a definition takes it.
[[nodiscard]] std::string postgresql_type_name(const column& of);

} // namespace penstock
