#include "connectors/formats/debezium_types.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace penstock {
namespace {

using enum debezium_encoding;
using enum time_unit;

struct logical_type {
  std::string_view name;
  debezium_encoding encoding;
  time_unit unit = microseconds;
};

/// Any other, such as Enum, EnumSet or Json, is already spelled as its value.
constexpr auto logical_types = std::to_array<logical_type>({
    {"org.apache.kafka.connect.data.Decimal", decimal},
    {"org.apache.kafka.connect.data.Date", date},
    {"org.apache.kafka.connect.data.Time", duration, milliseconds},
    {"org.apache.kafka.connect.data.Timestamp", datetime, milliseconds},
    {"io.debezium.data.VariableScaleDecimal", variable_decimal},
    {"io.debezium.data.Bits", bits},
    {"io.debezium.data.geometry.Geometry", geometry},
    {"io.debezium.data.geometry.Geography", geometry},
    {"io.debezium.data.geometry.Point", geometry},
    {"io.debezium.time.Date", date},
    {"io.debezium.time.Time", duration, milliseconds},
    {"io.debezium.time.MicroTime", duration, microseconds},
    {"io.debezium.time.NanoTime", duration, nanoseconds},
    {"io.debezium.time.Timestamp", datetime, milliseconds},
    {"io.debezium.time.MicroTimestamp", datetime, microseconds},
    {"io.debezium.time.NanoTimestamp", datetime, nanoseconds},
    {"io.debezium.time.ZonedTimestamp", zoned_timestamp},
    {"io.debezium.time.ZonedTime", zoned_time},
    {"io.debezium.time.IsoDate", iso_part},
    {"io.debezium.time.IsoTime", iso_part},
    {"io.debezium.time.IsoTimestamp", zoned_timestamp},
    {"io.debezium.time.StructuredDate", structured_time},
    {"io.debezium.time.StructuredDuration", structured_time},
    {"io.debezium.time.StructuredTimestamp", structured_time},
    {"io.debezium.time.StructuredZonedTimestamp", structured_time},
    {"io.debezium.time.Year", year},
    {"io.debezium.time.Interval", interval},
    {"io.debezium.time.MicroDuration", rough_interval},
});

/// The schema has the source's type where column.propagate.source.type asks for it.
debezium_encoding encoding_of_int64(json_value parameters) {
  const auto [source_type] = parameters.pick("__debezium.source.column.type");
  if (!source_type.has_text())
    return maybe_unsigned;
  return source_type.text().starts_with("BIGINT UNSIGNED") ? wrapped_unsigned : plain;
}

column_type type_holding(debezium_encoding encoding, std::string_view type,
                         std::string_view logical_name) {
  switch (encoding) {
  case array:
    return column_type::json;
  case bytes:
    return column_type::binary;
  case bits:
    return column_type::bit;
  case year:
    return column_type::year;
  case decimal:
  case variable_decimal:
    return column_type::decimal;
  case geometry:
    return column_type::geometry;
  case date:
    return column_type::date;
  case duration:
    return column_type::time;
  case datetime:
    return column_type::datetime;
  case zoned_timestamp:
    return column_type::timestamp;
  default:
    if (type.starts_with("int") || type == "boolean")
      return column_type::integer;
    if (type.starts_with("float") || type == "double")
      return column_type::real;
    return logical_name.ends_with(".Json") ? column_type::json : column_type::text;
  }
}

/// The schema's `default` is never read: it would turn a NULL into another value.
// NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth.
debezium_type read_column(json_value schema) {
  const auto [name, type, logical_name, parameters, items] =
      schema.pick("field", "type", "name", "parameters", "items");
  debezium_type result{.name = std::string{name.text()}};
  const auto* const logical =
      std::ranges::find(logical_types, logical_name.text(), &logical_type::name);
  if (logical != logical_types.end()) {
    result.encoding = logical->encoding;
    result.unit = logical->unit;
  } else if (type.text() == "array") {
    result.encoding = array;
    result.item = std::make_shared<const debezium_type>(read_column(items));
  } else if (type.text() == "bytes") {
    result.encoding = bytes;
  } else if (type.text() == "string" && logical_name.is_null_or_absent()) {
    result.encoding = string;
  } else if (type.text() == "int64" && logical_name.is_null_or_absent()) {
    result.encoding = encoding_of_int64(parameters);
  }

  if (result.encoding == decimal) {
    const auto scale = parse_number<int>(parameters.pick("scale")[0].text());
    if (!scale)
      bad_message(fmt::format("the schema gives the decimal {} no scale", result.name),
                  "check that no transform alters the messages' schemas");
    result.scale = *scale;
  }
  result.shape = {.type = type_holding(result.encoding, type.text(), logical_name.text()),
                  .width = type.text() == "float" || type.text() == "float32" ? 32U : 0U,
                  .is_unsigned = result.encoding == wrapped_unsigned || result.encoding == bits};
  return result;
}

} // namespace

std::vector<debezium_type> read_debezium_types(json_value schema) {
  std::vector<debezium_type> types;
  const auto [members] = schema.pick("fields");
  for (const json_value member : members) {
    const auto [name, columns] = member.pick("field", "fields");
    // The two images share one definition.
    if (types.empty() && (name.text() == "before" || name.text() == "after"))
      for (const json_value definition : columns)
        types.push_back(read_column(definition));
  }
  return types;
}

} // namespace penstock
