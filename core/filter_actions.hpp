#pragma once

#include "core/expression.hpp"
#include "core/filter.hpp"

namespace penstock {

/// What the built-in filters do.

[[nodiscard]] filter::action keep_where(expression condition);
/// All at once, so that two columns can swap their names.
[[nodiscard]] filter::action rename_columns(decltype(filter::renames) renames);
[[nodiscard]] filter::action
set_columns(std::vector<std::pair<std::string, std::string>> constants);
/// Each formula sees the row as it came to the filter.
[[nodiscard]] filter::action
compute_columns(std::vector<std::pair<std::string, expression>> formulas);

enum class mask_style : std::uint8_t {
  all,   ///< Four stars.
  last4, ///< Four stars, and the last four characters if there are more than those.
  hash   ///< HMAC-SHA-256, in hexadecimal.
};

[[nodiscard]] filter::action mask_columns(std::vector<std::pair<std::string, mask_style>> styles,
                                          std::string secret);

} // namespace penstock
