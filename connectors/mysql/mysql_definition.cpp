#include "connectors/mysql/mysql_definition.hpp"

#include "connectors/mysql/mysql_dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace penstock {
namespace {

std::string string_type(const column& of, const char* fixed, const char* large) {
  if (!of.is_lob && (of.width > 0 || of.padded))
    return fmt::format("{}{}({})", of.padded ? "" : "VAR", fixed, of.width);
  if (of.width == 0 || of.width > 0xFF'FFFF)
    return fmt::format("LONG{}", large);
  return fmt::format("{}{}", of.width > 0xFFFF ? "MEDIUM" : "", large);
}

std::string labelled_type(const column& of, const char* name) {
  std::vector<std::string> labels;
  labels.reserve(of.labels.size());
  for (const std::string& label : of.labels)
    labels.push_back(mysql_literal(label));
  return fmt::format("{}({})", name, fmt::join(labels, ","));
}

std::string type_of(const column& of) {
  using enum column_type;
  static const std::map<std::size_t, std::string> integers{
      {8, "TINYINT"}, {16, "SMALLINT"}, {24, "MEDIUMINT"}, {32, "INT"}, {64, "BIGINT"}};
  const auto timed = [&](const char* name) {
    return of.scale > 0U ? fmt::format("{}({})", name, *of.scale) : name;
  };
  switch (of.type) {
  case integer:
    return integers.at(of.width) + (of.is_unsigned ? " UNSIGNED" : "");
  case bit:
    return fmt::format("BIT({})", of.width);
  case year:
    return "YEAR";
  case decimal:
    return fmt::format("DECIMAL({},{})", of.width, of.scale.value_or(0));
  case real:
    return of.width == 32 ? "FLOAT" : "DOUBLE";
  case text:
    return string_type(of, "CHAR", "TEXT");
  case json:
    return "JSON";
  case enumeration:
    return labelled_type(of, "ENUM");
  case set:
    return labelled_type(of, "SET");
  case binary:
    return string_type(of, "BINARY", "BLOB");
  case geometry:
    return "GEOMETRY";
  case date:
    return "DATE";
  case time:
    return timed("TIME");
  case datetime:
    return timed("DATETIME");
  case timestamp:
    return timed("TIMESTAMP");
  }
  return {};
}

void fit_decimal(column& made) {
  constexpr std::size_t most_digits = 65;
  constexpr std::size_t most_places = 30;
  constexpr std::size_t scale_range = 2048; // PostgreSQL's negative ones count down from there.
  if (made.scale > scale_range / 2) {
    made.width += scale_range - *made.scale;
    made.scale = 0;
  }
  made.scale = std::min(made.scale.value_or(most_places), most_places);
  made.width = made.width == 0 ? most_digits : std::clamp(made.width, *made.scale, most_digits);
}

void fit_string(column& made) {
  constexpr std::size_t longest_char = 255;
  // Several such columns must fit a row's 65,535 bytes.
  constexpr std::size_t longest_varchar = 4000;
  made.padded = made.padded && made.width > 0 && made.width <= longest_char;
  made.is_lob = made.width == 0 || made.width > longest_varchar;
  if (made.is_lob)
    made.width = 0;
}

} // namespace

column mysql_column(const column& shape) {
  using enum column_type;
  if (shape.native_type.empty())
    return shape;
  column made{.name = shape.name,
              .type = shape.type,
              .width = shape.width,
              .scale = shape.type == json || shape.type == text ? std::nullopt : shape.scale,
              .is_unsigned = shape.type == bit,
              .padded = shape.padded,
              .is_lob = shape.is_lob,
              .rounds_json = shape.type == json,
              .labels = shape.labels};
  if (shape.auto_increment && shape.type == decimal)
    made = {.name = shape.name, .type = integer, .width = 64};
  else if (shape.form == refinement::boolean)
    made.width = 8;
  else if (shape.type == decimal)
    fit_decimal(made);
  else if (shape.type == text || shape.type == binary)
    fit_string(made);
  else if (shape.type >= time)
    made.scale = std::min<std::size_t>(shape.scale.value_or(6), 6);
  if (made.type == timestamp) // MySQL's own ends in 2038.
    made.type = datetime;
  if (made.has_charset()) {
    made.charset = "utf8mb4";
    made.collation = "utf8mb4_bin";
  }
  return made;
}

std::string mysql_definition(const column_spec& spec) {
  const dialect& speech = mysql_dialect();
  const column& shape = spec.shape;
  statement sql{speech.quote(shape.name) + " " + type_of(shape)};
  if (shape.has_charset() && !shape.charset.empty())
    sql << " CHARACTER SET " << speech.quote(shape.charset);
  if (shape.has_charset() && !shape.collation.empty())
    sql << " COLLATE " << speech.quote(shape.collation);
  sql << (shape.nullable ? " NULL" : " NOT NULL")
      << (shape.auto_increment ? " AUTO_INCREMENT" : "");
  if (spec.default_value) {
    // A large column takes a default only as an expression.
    speech.append_value(sql << (shape.is_lob ? " DEFAULT (" : " DEFAULT "), shape,
                        *spec.default_value);
    sql << (shape.is_lob ? ")" : "");
  }
  return sql.text;
}

} // namespace penstock
