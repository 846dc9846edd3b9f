#pragma once

#include "core/expression.hpp"
#include <cstdint>
#include <variant>

namespace penstock {

__extension__ using whole_number = __int128;
/// NULL, a number, or text.
using operand = std::variant<std::monostate, whole_number, std::string>;

/// Nothing unless the text is digits with or without a sign, and fits.
[[nodiscard]] std::optional<whole_number> parse_whole_number(std::string_view text);

struct expression_node {
  /// Up to `lookup`, a NULL argument gives NULL.
  enum class kind : std::uint8_t {
    add,
    subtract,
    multiply,
    divide,
    remainder,
    mod,
    abs,
    java_long_hash,
    equal,
    unequal,
    less,
    at_most,
    greater,
    at_least,
    negation,
    substr,
    left,
    right,
    crc32,
    java_hash,
    lookup,
    constant,
    column,
    both,
    either,
    among,
    is_null,
    coalesce
  };

  kind sort = kind::constant;
  std::vector<expression_node> arguments;
  operand constant;
  std::size_t column = 0;
  std::shared_ptr<const lookup_table> table;
};

struct parsed_expression {
  expression_node root;
  std::vector<std::string> columns;
  std::string identity;
};

/// Throws as `expression` does.
[[nodiscard]] parsed_expression parse_expression(std::string_view text,
                                                 const lookup_tables& lookups);

} // namespace penstock
