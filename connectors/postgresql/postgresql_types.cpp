#include "connectors/postgresql/postgresql_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace penstock {
namespace {

using enum column_type;

constexpr std::size_t most_places = 6;
constexpr std::size_t uuid_length = 36;
constexpr std::size_t longest_label = 255;
/// A modifier counts the length of a value's header.
constexpr int header_bytes = 4;

const std::map<std::string_view, column>& known_types() {
  static const std::map<std::string_view, column> known{
      {"smallint", {.type = integer, .width = 16}},
      {"integer", {.type = integer, .width = 32}},
      {"bigint", {.type = integer, .width = 64}},
      {"oid", {.type = integer, .width = 32, .is_unsigned = true}},
      {"boolean", {.type = integer, .width = 1, .is_unsigned = true, .form = refinement::boolean}},
      {"\"bit\"", {.type = bit, .is_unsigned = true}},
      {"numeric", {.type = decimal, .has_infinity = true}},
      {"money", {.type = decimal, .width = 19, .scale = 2}},
      {"real", {.type = real, .width = 32, .has_infinity = true}},
      {"double precision", {.type = real, .width = 64, .has_infinity = true}},
      {"text", {.is_lob = true}},
      {"citext", {.is_lob = true, .collation = "citext"}},
      {"character varying", {}},
      {"bpchar", {.padded = true}},
      {"uuid", {.width = uuid_length, .form = refinement::uuid}},
      {"json", {.type = json, .is_lob = true}},
      {"jsonb", {.type = json, .is_lob = true}},
      {"bytea", {.type = binary, .is_lob = true}},
      {"date", {.type = date, .has_infinity = true}},
      {"time without time zone", {.type = time}},
      {"timestamp without time zone", {.type = datetime, .has_infinity = true}},
      {"timestamp with time zone", {.type = timestamp, .has_infinity = true}},
  };
  return known;
}

void apply_modifier(column& made, int modifier) {
  if (made.type >= time)
    made.scale = modifier < 0 ? most_places : static_cast<std::size_t>(modifier);
  if (modifier < 0)
    return;
  if (made.type == bit) {
    made.width = static_cast<std::size_t>(modifier);
  } else if (made.type == text) {
    made.width = static_cast<std::size_t>(modifier - header_bytes);
  } else if (made.type == decimal) {
    const auto packed = static_cast<std::size_t>(modifier - header_bytes);
    made.width = packed >> 16U;
    made.scale = packed & 0x7FFU;
  }
}

/// The server would round an item that has more digits after the point.
std::optional<std::size_t> scale_of_items(const postgresql_type& array) {
  const auto known =
      known_types().find(std::string_view{array.name}.substr(0, array.name.find('[')));
  if (known == known_types().end() || array.modifier < 0)
    return std::nullopt;
  column item = known->second;
  apply_modifier(item, array.modifier);
  return item.scale;
}

postgresql_type with_length(const char* name, std::size_t length) {
  return {name, static_cast<int>(length) + header_bytes};
}

postgresql_type numeric(std::size_t digits, std::size_t places) {
  return with_length("numeric", digits << 16U | places);
}

postgresql_type integer_type(const column& of) {
  constexpr std::size_t digits_of_64_bits = 20;
  const std::size_t bits = (of.width == 0 ? 64 : of.width) + (of.is_unsigned ? 1 : 0);
  if (bits > 64 && !of.auto_increment)
    return numeric(digits_of_64_bits, 0);
  if (bits > 32)
    return {"bigint"};
  return {bits > 16 ? "integer" : "smallint"};
}

postgresql_type type_for(const column& of) {
  const auto timed = [&](const char* name) {
    return postgresql_type{name,
                           static_cast<int>(std::min(of.scale.value_or(most_places), most_places))};
  };
  switch (of.type) {
  case integer:
    return of.form == refinement::boolean ? postgresql_type{"boolean"} : integer_type(of);
  case bit:
    return {"\"bit\"", static_cast<int>(of.width)};
  case year:
    return {"smallint"};
  case decimal:
    if (of.auto_increment)
      return {"bigint"};
    return of.width == 0 || !of.scale ? postgresql_type{"numeric"} : numeric(of.width, *of.scale);
  case real:
    return {of.width == 32 ? "real" : "double precision"};
  case text:
    if (of.form == refinement::uuid)
      return {"uuid"};
    return of.is_lob || of.width == 0
               ? postgresql_type{"text"}
               : with_length(of.padded ? "bpchar" : "character varying", of.width);
  case enumeration: // Then it need not follow a new label.
    return with_length("character varying", longest_label);
  case set:
    return {"text"};
  case json:
    return {"jsonb"};
  case binary:
  case geometry:
    return {"bytea"};
  case date:
    return {"date"};
  case time:
    return timed("time without time zone");
  case datetime:
    return timed("timestamp without time zone");
  case timestamp:
    return timed("timestamp with time zone");
  }
  return {};
}

} // namespace

column postgresql_column(const postgresql_type& type) {
  // An extension's type may come with its schema.
  const auto known =
      known_types().find(type.name.ends_with(".citext") ? "citext" : std::string_view{type.name});
  const bool is_long_bit_string =
      type.name == "\"bit\"" && (type.modifier < 0 || type.modifier > 64);
  column made{.form = refinement::opaque};
  if (type.labels) {
    made = {.type = enumeration, .labels = *type.labels};
  } else if (type.name.ends_with("[]")) {
    made = {.type = json, .is_lob = true, .form = refinement::array};
    made.scale = scale_of_items(type);
  } else if (known != known_types().end() && !is_long_bit_string) {
    made = known->second;
    apply_modifier(made, type.modifier);
  } else if (type.name == "interval" || type.name == "time with time zone") {
    // An interval's modifier also names its fields.
    if (const auto places = static_cast<std::size_t>(type.modifier) & 0xFFFFU; places < most_places)
      made.scale = places;
  }
  made.is_strict = true;
  made.native_type = type.name;
  return made;
}

column stored_in_postgresql(const column& shape) {
  column made = postgresql_column(type_for(shape));
  made.name = shape.name;
  made.auto_increment = shape.auto_increment;
  return made;
}

std::string postgresql_type_name(const column& of) {
  if (of.type == bit)
    return fmt::format("bit({})", of.width);
  if (of.native_type == "numeric" && of.scale)
    return fmt::format("numeric({},{})", of.width, *of.scale);
  if (of.type == text && of.form == refinement::none && of.width > 0)
    return fmt::format("{}({})", of.padded ? "char" : "varchar", of.width);
  if (of.type >= time)
    return fmt::format("{}{}({})", of.type == time ? "time" : "timestamp",
                       of.type == timestamp ? "tz" : "", of.scale.value_or(most_places));
  return of.native_type;
}

} // namespace penstock
