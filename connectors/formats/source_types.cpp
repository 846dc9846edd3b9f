#include "connectors/formats/source_types.hpp"

#include "core/mysql_type.hpp"
#include "core/text.hpp"

namespace penstock {
namespace {

column_type type_named(std::string_view definition) {
  const std::string name = ascii_lower(definition.substr(0, definition.find_first_of("( ")));
  if (name == "enum")
    return column_type::enumeration;
  if (name == "set")
    return column_type::set;
  if (name == "timestamp")
    return column_type::timestamp;
  if (name == "bit")
    return column_type::bit;
  if (name.ends_with("binary") || name.ends_with("blob") || name == "vector")
    return column_type::binary;
  const bool is_shape = name.starts_with("geom") || name.ends_with("point") ||
                        name.ends_with("linestring") || name.ends_with("polygon");
  return is_shape ? column_type::geometry : column_type::text;
}

column shape_named(std::string_view definition) {
  const std::string text = ascii_lower(definition);
  column shape = mysql_type(text.substr(0, text.find_first_of("( "))).value_or(column{});
  shape.labels = parse_labels(definition);
  shape.is_unsigned =
      shape.is_unsigned || (shape.holds_number() && text.find("unsigned") != std::string::npos);
  shape.padded = shape.padded && shape.type == column_type::text; // The producer pads BINARY.
  shape.scale.reset();
  return shape;
}

} // namespace

std::vector<source_type> read_source_types(json_value description) {
  std::vector<source_type> types;
  for (const json_value entry : description) {
    const json_value type = entry.is(json_kind::object) ? entry.pick("schemaType")[0] : entry;
    if (type.has_text())
      types.push_back({.name = std::string{entry.name()},
                       .type = type_named(type.text()),
                       .labels = parse_labels(type.text()),
                       .shape = shape_named(type.text())});
  }
  return types;
}

} // namespace penstock
