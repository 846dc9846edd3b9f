#pragma once

#include "core/schema.hpp"

namespace penstock {

/// A type as ALL_TAB_COLS has it.
struct oracle_type {
  std::string name;
  /// Characters, bytes of a RAW, or digits. Zero if it has none.
  std::size_t size = 0;
  std::optional<std::size_t> scale;
};

/// A nameless column of that type.
[[nodiscard]] column oracle_column(const oracle_type& type);

/// As `dialect::stored_as`. A column of Oracle's own stays as it is.
[[nodiscard]] column stored_in_oracle(const column& shape);

/// Why the server would store another value and say nothing, though this canonical one fits the
/// column. It continues "the value of X".
[[nodiscard]] std::optional<std::string_view> altered_by_oracle(const column& of,
                                                                std::string_view bytes);

/// Of a column that one of those gave, as a definition takes it.
[[nodiscard]] std::string oracle_type_name(const column& of);

} // namespace penstock
