#pragma once

#include "connectors/blueprint.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// A stretch of SQL that can be moved or left out without changing how the rest is read.
/// Unlike a `sql_token` it keeps its spelling, so it can be written again.
struct sql_unit {
  enum class kind : std::uint8_t {
    word, ///< Or a symbol.
    name,
    text,
    group,  ///< In parentheses.
    comment ///< One that some servers execute.
  };

  kind sort = kind::word;
  /// A view into what was cut.
  std::string_view raw;
  bool follows_space = false;

  [[nodiscard]] bool is(std::string_view word) const;
  /// Without its parentheses or quotes. Backslashes stay.
  [[nodiscard]] std::string_view inside() const { return raw.substr(1, raw.size() - 2); }
  /// What a name or a word says.
  [[nodiscard]] std::string identifier() const;
};

using unit_span = std::span<const sql_unit>;

/// Throws `failure` for what could reach past its place in a statement: a semicolon, a comment to
/// the end of the line, or anything left open.
[[nodiscard]] std::vector<sql_unit> cut_into_units(std::string_view text);
[[nodiscard]] std::vector<unit_span> split_at_commas(unit_span units);

[[nodiscard]] std::string to_string(unit_span units);
/// Takes every name in backticks for a column's.
[[nodiscard]] phrase to_phrase(unit_span units);

} // namespace penstock
