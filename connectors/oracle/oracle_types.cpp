#include "connectors/oracle/oracle_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace penstock {
namespace {

using enum column_type;

constexpr std::size_t most_digits = 38;
/// The smallest NUMBER is 1e-130.
constexpr std::size_t most_places = 130;
/// Of VARCHAR2's 4,000 bytes, a character may take four.
constexpr std::size_t longest_text = 1000;
constexpr std::size_t longest_raw = 2000;
constexpr std::size_t longest_time = 17;
constexpr std::size_t longest_label = 255;

oracle_type whole_number(std::size_t bits) {
  return {"NUMBER",
          static_cast<std::size_t>(
              std::ceil(static_cast<double>(bits == 0 ? 64 : bits) * std::log10(2))),
          0};
}

/// Another engine has no such names for these types, and keeps an empty value.
bool is_oracles(const column& shape) {
  const column named = oracle_column({shape.native_type});
  return shape.empty_is_null || (named.form == refinement::none && named.type == shape.type);
}

oracle_type type_for(const column& of) {
  const bool is_short = !of.is_lob && of.width > 0;
  switch (of.type) {
  case integer:
  case bit:
    return whole_number(of.width);
  case year:
    return whole_number(16);
  case decimal:
    return of.width == 0 || of.width > most_digits || !of.scale
               ? oracle_type{"NUMBER"}
               : oracle_type{"NUMBER", of.width, of.scale};
  case real:
    return {of.width == 32 ? "BINARY_FLOAT" : "BINARY_DOUBLE"};
  case text:
    return is_short && of.width <= longest_text ? oracle_type{"VARCHAR2", of.width}
                                                : oracle_type{"CLOB"};
  case enumeration:
    return {"VARCHAR2", longest_label};
  case set:
    return {"VARCHAR2", longest_text};
  case json:
    return {"CLOB"};
  case binary:
  case geometry:
    return is_short && of.width <= longest_raw ? oracle_type{"RAW", of.width} : oracle_type{"BLOB"};
  case date:
    return {"DATE"};
  case time:
    return {"VARCHAR2", longest_time};
  case datetime:
    return {"TIMESTAMP", 0, of.scale.value_or(6)};
  case timestamp:
    return {"TIMESTAMP WITH TIME ZONE", 0, of.scale.value_or(6)};
  }
  return {};
}

} // namespace

column oracle_column(const oracle_type& type) {
  static const std::map<std::string_view, column> known{
      {"NUMBER", {.type = decimal}},
      {"FLOAT", {.type = decimal}}, // A NUMBER whose precision counts bits.
      {"BINARY_FLOAT", {.type = real, .width = 32, .has_infinity = true}},
      {"BINARY_DOUBLE", {.type = real, .width = 64, .has_infinity = true}},
      {"VARCHAR2", {}},
      {"NVARCHAR2", {}},
      {"CHAR", {.padded = true}},
      {"NCHAR", {.padded = true}},
      {"CLOB", {.is_lob = true}},
      {"NCLOB", {.is_lob = true}},
      {"LONG", {.is_lob = true}},
      {"RAW", {.type = binary}},
      {"LONG RAW", {.type = binary, .is_lob = true}},
      {"BLOB", {.type = binary, .is_lob = true}},
      {"DATE", {.type = datetime, .scale = 0}},
      {"TIMESTAMP", {.type = datetime}},
      {"TIMESTAMP WITH TIME ZONE", {.type = timestamp}},
      {"TIMESTAMP WITH LOCAL TIME ZONE", {.type = timestamp}},
  };
  std::string name = type.name; // It may be TIMESTAMP(6) WITH TIME ZONE.
  if (const auto open = name.find('('); open != std::string::npos && name.starts_with("TIMESTAMP"))
    name.erase(open, name.find(')') + 1 - open);

  const auto found = known.find(name);
  column made = found == known.end() ? column{.form = refinement::opaque} : found->second;
  if (made.type == decimal) {
    made.width = name == "NUMBER" && type.size > 0 ? type.size : most_digits;
    made.scale = type.scale;
  } else if (name.starts_with("TIMESTAMP")) {
    made.scale = type.scale;
  } else if (made.type != real && made.type != datetime && !made.is_lob &&
             made.form == refinement::none) {
    made.width = type.size;
  }
  made.is_strict = made.holds_day();
  // CHAR keeps empty text as its padding.
  made.empty_is_null = (made.type == text && !made.padded) || made.holds_bytes();
  made.native_type = std::move(name);
  return made;
}

column stored_in_oracle(const column& shape) {
  if (is_oracles(shape))
    return shape;
  column made = oracle_column(type_for(shape));
  made.name = shape.name;
  return made;
}

std::optional<std::string_view> altered_by_oracle(const column& of, std::string_view bytes) {
  // TO_DATE gives 15 October for each of them.
  if (of.holds_day() && bytes >= "1582-10-05" && bytes < "1582-10-15")
    return "is one of the ten days of October 1582 that Oracle's calendar lacks";
  if (const auto point = bytes.find('.'); of.type == decimal && point != std::string_view::npos &&
                                          bytes.size() - point - 1 > most_places)
    return "is nearer to zero than a NUMBER keeps exactly";
  return std::nullopt;
}

std::string oracle_type_name(const column& of) {
  if (of.type == decimal)
    return of.scale ? fmt::format("NUMBER({},{})", of.width, *of.scale) : "NUMBER";
  if (of.native_type.starts_with("TIMESTAMP"))
    return fmt::format("TIMESTAMP({}){}", of.scale.value_or(6),
                       of.native_type.substr(std::string_view{"TIMESTAMP"}.size()));
  if (of.type == real || of.width == 0)
    return of.native_type;
  const bool counts_bytes_by_default = of.native_type == "VARCHAR2" || of.native_type == "CHAR";
  return fmt::format("{}({}{})", of.native_type, of.width, counts_bytes_by_default ? " CHAR" : "");
}

} // namespace penstock
