#include "connectors/formats/debezium_values.hpp"

#include "connectors/formats/debezium_postgresql.hpp"
#include "connectors/formats/encodings.hpp"
#include "connectors/formats/temporal.hpp"
#include "connectors/formats/values.hpp"
#include "core/canonical.hpp"
#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

constexpr std::string_view check_modes =
    "have Debezium send schemas, and set `binary_mode` and `time_mode` under [stream] to its "
    "binary.handling.mode and time.precision.mode";

bool read_geometry(const field& given, std::string& out) {
  const auto [wkb, srid] = parse_structure(given).pick("wkb", "srid");
  const auto system = parse_number<std::uint32_t>(srid.is_null_or_absent() ? "0" : srid.text());
  return wkb.is(json_kind::text) && system && geometry_from_base64(wkb.text(), *system, out);
}

bool read_variable_decimal(const field& given, std::string& out) {
  const auto [scale, unscaled] = parse_structure(given).pick("scale", "value");
  const auto places = parse_number<int>(scale.text());
  return unscaled.is(json_kind::text) && places &&
         decimal_from_base64(unscaled.text(), *places, out);
}

/// Nothing unless every member is a whole number.
template <std::size_t Count>
std::optional<std::array<int, Count>> whole_numbers(const std::array<json_value, Count>& members) {
  std::array<int, Count> numbers{};
  for (std::size_t index = 0; index < Count; ++index) {
    const auto number = parse_number<int>(members[index].text());
    if (!number)
      return std::nullopt;
    numbers[index] = *number;
  }
  return numbers;
}

bool read_structured_time(const field& given, std::string& out) {
  const json_value parts = parse_structure(given);
  if (const auto span = whole_numbers(
          parts.pick("years", "months", "days", "hours", "minutes", "seconds", "nanos"))) {
    const auto [years, months, days, hours, minutes, seconds, nanos] = *span;
    return years == 0 && months == 0 && days == 0 &&
           time_from_parts({0, 0, 0, hours, minutes, seconds, nanos}, out);
  }
  const auto date = whole_numbers(parts.pick("year", "month", "day"));
  const auto [infinity, offset, hour_member] = parts.pick("specialValue", "offsetSeconds", "hour");
  if (!date || !infinity.is_null_or_absent() || (offset.exists() && offset.text() != "0"))
    return false;
  const auto [year, month, day] = *date;
  if (!hour_member.exists())
    return date_from_parts({year, month, day}, out);
  const auto clock = whole_numbers(parts.pick("hour", "minute", "second", "nanos"));
  if (!clock)
    return false;
  const auto [hour, minute, second, nanos] = *clock;
  return datetime_from_parts({year, month, day, hour, minute, second, nanos}, out);
}

value read_bytes(const field& given, binary_mode mode, const stream_config& stream,
                 std::string& scratch) {
  const auto decode = [&](auto* decoder, std::string_view expected) {
    if (given.form != field::shape::text || !decoder(given.text, scratch))
      unreadable(given, expected, check_modes);
    return scratch == stream.unavailable_value ? value{} : value{scratch};
  };
  if (mode == binary_mode::hex)
    return decode(bytes_from_hex, "hexadecimal");
  if (mode == binary_mode::base64_url_safe)
    return decode(bytes_from_url_safe_base64, "URL-safe base64");
  return decode(bytes_from_base64, "base64");
}

value read_string(const field& given, const column& target, const stream_config& stream,
                  std::string& scratch) {
  if (!target.holds_bytes() || stream.binaries == binary_mode::bytes)
    return read_scalar(given);
  if (stream.binaries == binary_mode::undeclared)
    bad_message(
        fmt::format("{} comes as text for a binary column, so it may be hex or base64", given.name),
        "set `binary_mode` under [stream] to Debezium's binary.handling.mode");
  return read_bytes(given, stream.binaries, stream, scratch);
}

value unwrap(const field& given, std::string& scratch) {
  const auto number = parse_number<std::int64_t>(given.text);
  if (!number || *number >= 0)
    return read_scalar(given);
  scratch = std::to_string(static_cast<std::uint64_t>(*number));
  return value{scratch};
}

/// The target's type alone does not show it: a negative number may be just that.
bool is_declared_unsigned(const column& target, const stream_config& stream) {
  constexpr std::size_t digits = 20; // What an engine without UNSIGNED has for it.
  const bool stands_for_it = target.is_strict && target.type == column_type::decimal &&
                             target.width == digits && target.scale == 0U;
  return stream.unsigned_bigints == unsigned_mode::wrapping &&
         (stands_for_it ||
          (target.type == column_type::integer && target.is_unsigned && target.width == 64));
}

} // namespace

value read_debezium_value(const field& given, const debezium_type& type, const column& target,
                          const stream_config& stream, std::string& scratch) {
  const bool is_text = given.form == field::shape::text;
  const auto expect = [&](bool converted, std::string_view expected) {
    if (!converted)
      unreadable(given, expected, check_modes);
    return value{scratch};
  };

  switch (type.encoding) {
  case debezium_encoding::plain:
    break;
  case debezium_encoding::string:
    return read_string(given, target, stream, scratch);
  case debezium_encoding::maybe_unsigned:
    return is_declared_unsigned(target, stream) ? unwrap(given, scratch) : read_scalar(given);
  case debezium_encoding::wrapped_unsigned:
    return unwrap(given, scratch);
  case debezium_encoding::year:
    return read_binlog_year(given);
  case debezium_encoding::bytes:
    return read_bytes(given, binary_mode::bytes, stream, scratch);
  case debezium_encoding::bits:
    if (target.form == refinement::opaque)
      bad_message(fmt::format("{} is a bit string that comes without its length", given.name),
                  "list the column under `drop`, or make it bit(n) with n up to 64");
    return expect(is_text && bits_from_base64(given.text, scratch), "a bit string in base64");
  case debezium_encoding::decimal:
    if (given.form == field::shape::number) // The converter's decimal.format=NUMERIC.
      break;
    return expect(is_text && decimal_from_base64(given.text, type.scale, scratch),
                  "a decimal in base64");
  case debezium_encoding::variable_decimal:
    return expect(read_variable_decimal(given, scratch), "a decimal with `scale` and `value`");
  case debezium_encoding::geometry:
    return expect(read_geometry(given, scratch), "a geometry with `wkb` and `srid`");
  case debezium_encoding::date:
    if (const auto name = debezium_infinity(given.text, type))
      return value{*name};
    return expect(date_from_days(given.text, scratch), "a day in the years 0 to 9999");
  case debezium_encoding::duration:
    return expect(time_from_count(given.text, type.unit, scratch), "a whole number");
  case debezium_encoding::datetime:
    if (const auto name = debezium_infinity(given.text, type))
      return value{*name};
    return expect(datetime_from_count(given.text, type.unit, scratch),
                  "a moment in the years 0 to 9999");
  case debezium_encoding::iso_part:
    scratch = without_trailing('Z', given.text);
    return expect(is_text, "an ISO 8601 date or time");
  case debezium_encoding::zoned_timestamp:
    if (const auto name = special_value(given.text))
      return value{*name};
    return expect(utc_from_iso(given.text, scratch), "an ISO 8601 time with a zone");
  case debezium_encoding::zoned_time:
    if (!given.text.ends_with('Z'))
      break;
    scratch = without_trailing('Z', given.text);
    return value{scratch.append(target.type == column_type::time ? "" : "+00")};
  case debezium_encoding::structured_time:
    return expect(read_structured_time(given, scratch), "the parts of a date or time in UTC");
  case debezium_encoding::interval:
    return expect(interval_from_iso(given.text, scratch), "an ISO 8601 duration");
  case debezium_encoding::rough_interval:
    if (target.holds_number())
      break;
    bad_message(
        fmt::format(
            "{} is an interval that comes in microseconds, which cannot tell months from days",
            given.name),
        "set Debezium's interval.handling.mode=string");
  case debezium_encoding::array:
    if (target.type != column_type::json && target.type != column_type::text)
      break;
    return read_debezium_array(given, *type.item, stream, scratch);
  }
  return read_scalar(given);
}

} // namespace penstock
