#include "connectors/formats/debezium_inference.hpp"

#include "connectors/formats/encodings.hpp"
#include "connectors/formats/values.hpp"
#include "core/canonical.hpp"
#include "core/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace penstock {
namespace {

using enum debezium_encoding;

constexpr std::string_view send_schemas =
    "have Debezium send schemas (value.converter.schemas.enable=true)";

bool is_unsigned_bigint(const column& target) {
  return target.type == column_type::integer && target.is_unsigned && target.width == 64;
}

/// The precise mode of BIGINT UNSIGNED sends base64, whatever the mode of decimals.
decimal_mode mode_for(const column& target, const stream_config& stream) {
  if (!is_unsigned_bigint(target) || stream.unsigned_bigints == unsigned_mode::wrapping)
    return stream.decimals;
  const bool is_precise =
      stream.unsigned_bigints == unsigned_mode::precise || stream.decimals == decimal_mode::precise;
  return is_precise ? decimal_mode::precise : decimal_mode::undeclared;
}

[[noreturn]] void number_or_base64(const field& given, const column& target) {
  bad_message(fmt::format("the value of {} is valid both as a number and as base64", given.name),
              is_unsigned_bigint(target)
                  ? "set `bigint_unsigned_mode` and `decimal_mode` under [stream], to match "
                    "Debezium's bigint.unsigned.handling.mode and decimal.handling.mode"
                  : "set `decimal_mode = \"precise\"` or `\"string\"` under [stream], to match "
                    "Debezium's decimal.handling.mode");
}

debezium_type infer_number_in_text(const field& given, const column& target, decimal_mode decimals,
                                   std::string& scratch) {
  if (decimals == decimal_mode::string ||
      (target.type == column_type::real && special_value(given.text)))
    return {};
  const auto may_be_spelled_out = [&] {
    return decimals == decimal_mode::undeclared && plain_decimal(given.text).has_value();
  };
  if (!bytes_from_base64(given.text, scratch)) {
    if (target.type == column_type::decimal && !may_be_spelled_out())
      unreadable(given, "a decimal in base64",
                 "if Debezium has decimal.handling.mode=string, set `decimal_mode = \"string\"`");
    return {};
  }
  if (may_be_spelled_out())
    number_or_base64(given, target);
  if (is_unsigned_bigint(target))
    return {.encoding = decimal};
  if (target.type != column_type::decimal || !target.scale)
    bad_message(
        fmt::format("neither the message nor the target has the scale of {}", given.name),
        fmt::format("{}, or decimals as text (decimal.handling.mode=string)", send_schemas));
  return {.encoding = decimal, .scale = static_cast<int>(*target.scale)};
}

/// Base64 looks like this once in four thousand million times.
bool looks_like_hex(std::string_view text) {
  return text.size() >= 16 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

debezium_type infer_binary(const field& given, binary_mode binaries) {
  const bool is_default = binaries == binary_mode::bytes ||
                          (binaries == binary_mode::undeclared && !looks_like_hex(given.text));
  return {.encoding = is_default ? bytes : string};
}

debezium_type infer_text(const field& given, const column& target, const stream_config& stream,
                         std::string& scratch) {
  switch (target.type) {
  case column_type::integer:
  case column_type::decimal:
  case column_type::real:
    return infer_number_in_text(given, target, mode_for(target, stream), scratch);
  case column_type::bit:
    return {.encoding = bits};
  case column_type::binary:
    return infer_binary(given, stream.binaries);
  case column_type::geometry:
    return {.encoding = geometry};
  case column_type::date:
  case column_type::time:
    return {.encoding = given.text.ends_with('Z') ? iso_part : plain};
  case column_type::datetime:
    return {.encoding = utc_from_iso(given.text, scratch) ? zoned_timestamp : plain};
  case column_type::timestamp:
    return {.encoding = zoned_timestamp};
  default:
    return {.encoding = target.native_type == "interval" ? interval : plain};
  }
}

time_unit unit_for(const field& given, const column& target, time_mode times) {
  switch (times) {
  case time_mode::milliseconds:
    return time_unit::milliseconds;
  case time_mode::microseconds:
    return time_unit::microseconds;
  case time_mode::nanoseconds:
    return time_unit::nanoseconds;
  case time_mode::adaptive:
    break;
  }
  if (target.type == column_type::time)
    return time_unit::microseconds;
  if (!target.scale)
    bad_message(fmt::format("neither the message nor the target has the unit of {}", given.name),
                std::string{send_schemas});
  return *target.scale <= 3 ? time_unit::milliseconds : time_unit::microseconds;
}

debezium_type infer_number(const field& given, const column& target, time_mode times) {
  switch (target.type) {
  case column_type::integer:
    return {.encoding = maybe_unsigned};
  case column_type::year:
    return {.encoding = year};
  case column_type::date:
    return {.encoding = date};
  case column_type::time:
    return {.encoding = duration, .unit = unit_for(given, target, times)};
  case column_type::datetime:
    return {.encoding = datetime, .unit = unit_for(given, target, times)};
  case column_type::timestamp:
    return {.encoding = zoned_timestamp};
  default:
    if (target.native_type == "interval")
      return {.encoding = rough_interval};
    return {.encoding = target.holds_bytes() ? bytes : plain};
  }
}

/// The items of any other array are encoded, in a way that only a schema tells.
debezium_type infer_array(const column& target) {
  constexpr std::array<std::string_view, 5> numbers{"smallint[]", "integer[]", "bigint[]",
                                                    "double precision[]", "boolean[]"};
  constexpr std::array<std::string_view, 3> texts{"text[]", "character varying[]", "uuid[]"};
  const bool has_numbers = std::ranges::count(numbers, target.native_type) > 0;
  if (!has_numbers && std::ranges::count(texts, target.native_type) == 0)
    return {};
  const debezium_type item{.shape = {.type = has_numbers ? column_type::real : column_type::text}};
  return {.encoding = array, .item = std::make_shared<const debezium_type>(item)};
}

debezium_type infer_nested(const column& target) {
  if (target.form == refinement::array)
    return infer_array(target);
  switch (target.type) {
  case column_type::integer:
  case column_type::decimal:
  case column_type::real:
    return {.encoding = variable_decimal};
  case column_type::date:
  case column_type::time:
  case column_type::datetime:
  case column_type::timestamp:
    return {.encoding = structured_time};
  default:
    return {.encoding = target.holds_bytes() ? geometry : plain};
  }
}

} // namespace

debezium_type infer_debezium_type(const field& given, const column& target,
                                  const stream_config& stream, std::string& scratch) {
  switch (given.form) {
  case field::shape::text:
    return infer_text(given, target, stream, scratch);
  case field::shape::number:
    return infer_number(given, target, stream.times);
  case field::shape::nested:
    return infer_nested(target);
  default:
    return {};
  }
}

} // namespace penstock
