#pragma once

#include "connectors/formats/json.hpp"
#include "connectors/formats/temporal.hpp"
#include "core/schema.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

/// How Debezium encoded a column, as a message's schema says.
namespace penstock {

enum class debezium_encoding : std::uint8_t {
  plain,
  /// Plain as well, but Debezium's base64 and hex modes declare binary columns as this too.
  string,
  /// A number from a column that may be BIGINT UNSIGNED, whose upper half Java makes negative.
  maybe_unsigned,
  /// From one that is.
  wrapped_unsigned,
  year,
  bytes,
  bits,
  decimal,
  variable_decimal,
  geometry,
  date,
  duration,
  datetime,
  /// A date or a time of day, followed by a Z that means nothing.
  iso_part,
  zoned_timestamp,
  /// A time of day, moved to UTC.
  zoned_time,
  structured_time,
  /// PostgreSQL's, in ISO 8601.
  interval,
  /// The same as a count of microseconds, in which a month has some average length.
  rough_interval,
  array,
};

struct debezium_type {
  std::string name;
  debezium_encoding encoding = debezium_encoding::plain;
  time_unit unit = time_unit::microseconds;
  int scale = 0;
  /// Of a declared one: a column that holds its values.
  column shape;
  /// Of an array.
  std::shared_ptr<const debezium_type> item;
};

/// The columns of the row images. Empty for the schema of a message that has none.
[[nodiscard]] std::vector<debezium_type> read_debezium_types(json_value schema);

} // namespace penstock
