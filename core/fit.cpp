#include "core/fit.hpp"

#include "core/canonical.hpp"
#include "core/json_form.hpp"
#include "core/text.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <ranges>

namespace penstock {
namespace {

using complaint = std::optional<std::string_view>;

complaint unless(bool fits, std::string_view reason) {
  return fits ? std::nullopt : complaint{reason};
}

complaint fraction_misfit(const column& target, std::string_view text) {
  const auto point = text.find('.');
  return unless(!target.scale || point == std::string_view::npos ||
                    text.size() - point - 1 <= *target.scale,
                "has more digits after the point than the column keeps");
}

bool integer_fits(const column& target, std::string_view text) {
  const std::size_t bits = target.width == 0 ? 64 : target.width;
  if (target.is_unsigned) {
    const auto number = parse_number<std::uint64_t>(text);
    return number && (bits >= 64 || *number >> bits == 0);
  }
  const auto number = parse_number<std::int64_t>(text);
  if (!number || bits >= 64)
    return number.has_value();
  const auto limit = static_cast<std::int64_t>(std::uint64_t{1} << (bits - 1));
  return *number >= -limit && *number < limit;
}

bool year_fits(std::string_view text) {
  const auto year = parse_number<int>(text);
  return year && (*year == 0 || (*year >= 1901 && *year <= 2155));
}

std::size_t significant_digits(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("-0."), text.size()));
  return text.size() - static_cast<std::size_t>(std::ranges::count(text, '.'));
}

std::size_t whole_digits(std::string_view text) {
  return significant_digits(text.substr(0, text.find('.')));
}

complaint decimal_misfit(const column& target, std::string_view text) {
  if (plain_decimal(text) != text)
    return "is not a number";
  if (target.width > 0 &&
      (significant_digits(text) > target.width ||
       (target.is_strict && whole_digits(text) + target.scale.value_or(0) > target.width)))
    return "has more digits than the column keeps";
  return fraction_misfit(target, text);
}

complaint real_misfit(const column& target, std::string_view text) {
  const auto number = as_double(text);
  if (!number)
    return "is not a number that floating point holds exactly";
  const auto as_stored = [&](double wide) {
    return target.width == 32 ? static_cast<double>(static_cast<float>(wide)) : wide;
  };
  const auto rounded =
      target.scale ? parse_number<double>(fmt::format("{:.{}f}", *number, *target.scale)) : number;
  return unless(rounded && as_stored(*rounded) == *number,
                "is larger or more precise than the column");
}

bool survives_coercion(std::string_view text) {
  // Abseil reads what SQLite does, and also "inf", "nan" and hexadecimal.
  double number = 0;
  const bool is_number = absl::SimpleAtod({text.data(), text.size()}, &number) &&
                         text.find_first_of("nNxX") == std::string_view::npos;
  return !is_number || (plain_decimal(text) == text && parse_number<std::int64_t>(text));
}

bool has_escaped_nul(std::string_view document) {
  for (auto at = document.find('\\'); at != std::string_view::npos;
       at = document.find('\\', at + 2))
    if (document.substr(at + 1).starts_with("u0000"))
      return true;
  return false;
}

/// For an interval or a time, or a list of numbers or times.
bool has_longer_fraction(std::string_view list, std::size_t scale) {
  for (auto at = list.find('.'); at != std::string_view::npos; at = list.find('.', at + 1)) {
    const std::string_view digits =
        list.substr(at + 1, list.find_first_not_of("0123456789", at + 1) - at - 1);
    if (without_trailing('0', digits).size() > scale)
      return true;
  }
  return false;
}

/// Two types of PostgreSQL's catalog, which cut a value where others refuse it.
bool would_be_cut(const column& target, std::string_view text) {
  constexpr std::size_t longest_name = 63;
  if (target.native_type == "\"char\"") // A byte above 127 is spelled as \303.
    return text.size() > 1 && (text.size() != 4 || !text.starts_with('\\'));
  return target.native_type == "name" && text.size() > longest_name;
}

complaint text_misfit(const column& target, std::string_view text) {
  if (!is_utf8(text))
    return "is not UTF-8 text";
  const bool is_parsed = target.form == refinement::array || target.native_type == "jsonb";
  if (target.is_strict &&
      (text.find('\0') != std::string_view::npos || (is_parsed && has_escaped_nul(text))))
    return "has a NUL character, which the column cannot store";
  if (target.form == refinement::uuid && !is_uuid(text))
    return "is not a UUID";
  if (target.form == refinement::array && !text.starts_with('['))
    return "is not a JSON list, which an array needs";
  if (target.form == refinement::array && target.scale && has_longer_fraction(text, *target.scale))
    return "has an item with more digits after the point than the column keeps";
  if (target.form == refinement::opaque && target.scale && has_longer_fraction(text, *target.scale))
    return "has more digits after the point than the column keeps";
  if (target.form == refinement::opaque && would_be_cut(target, text))
    return "is longer than the column";
  if (target.rounds_json && !has_only_doubles(text))
    return "has a number that the column's JSON would round";
  if (target.width > 0 && text.size() > target.width && utf8_prefix(text, target.width) != text)
    return "is longer than the column";
  return unless(!target.coerces_numbers || survives_coercion(text),
                "would be turned into a number; declare the column as TEXT");
}

bool is_label(const column& target, std::string_view text) {
  return std::ranges::find(target.labels, text) != target.labels.end();
}

bool are_labels(const column& target, std::string_view text) {
  return std::ranges::all_of(std::views::split(text, ','), [&](auto member) {
    return is_label(target, std::string_view{member.begin(), member.end()});
  });
}

/// In `shape`, 0 stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char letter, char wanted) {
    return wanted == '0' ? letter >= '0' && letter <= '9' : letter == wanted;
  });
}

bool has_shape_and_fraction(std::string_view text, std::string_view shape) {
  const auto point = text.find('.');
  return has_shape(text.substr(0, point), shape) &&
         (point == std::string_view::npos ||
          text.find_first_not_of("0123456789", point + 1) == std::string_view::npos);
}

bool is_time(std::string_view text) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  return has_shape_and_fraction(text, "00:00:00") || has_shape_and_fraction(text, "000:00:00");
}

complaint day_misfit(const column& target, std::string_view text) {
  if (target.is_strict && !is_calendar_day(text))
    return "is not a day of the calendar";
  return fraction_misfit(target, text);
}

complaint time_misfit(const column& target, std::string_view text) {
  if (target.is_strict && (!has_shape_and_fraction(text, "00:00:00") || text > "24:00:00"))
    return "is not a time of day";
  return fraction_misfit(target, text);
}

} // namespace

bool is_calendar_day(std::string_view text) {
  const auto number = [&](std::size_t at, std::size_t length) {
    return parse_number<unsigned>(text.substr(std::min(at, text.size()), length)).value_or(0);
  };
  const std::chrono::year year{static_cast<int>(number(0, 4))};
  return number(0, 4) > 0 &&
         (year / std::chrono::month{number(5, 2)} / std::chrono::day{number(8, 2)}).ok();
}

std::optional<std::string_view> misfit(const column& target, value cell) {
  if (!cell.is_present())
    return unless(target.nullable || !cell.is_null(), "is NULL, which the column forbids");
  const std::string_view text = cell.bytes();
  if (target.empty_is_null && text.empty())
    return "is empty, which the column would store as NULL";
  if (target.has_infinity && special_value(text))
    return std::nullopt;

  switch (target.type) {
  case column_type::integer:
  case column_type::bit:
    return unless(integer_fits(target, text), "is not a whole number in the column's range");
  case column_type::year:
    return unless(year_fits(text), "is not a year from 1901 to 2155");
  case column_type::decimal:
    return decimal_misfit(target, text);
  case column_type::real:
    return real_misfit(target, text);
  case column_type::text:
  case column_type::json:
    return text_misfit(target, text);
  case column_type::enumeration:
    return unless(is_label(target, text), "is not one of the column's labels");
  case column_type::set:
    return unless(are_labels(target, text), "has a member that the column lacks");
  case column_type::binary:
  case column_type::geometry:
    return unless(target.width == 0 || text.size() <= target.width, "is longer than the column");
  case column_type::date:
    return has_shape(text, "0000-00-00") ? day_misfit(target, text) : "is not a date";
  case column_type::time:
    return is_time(text) ? time_misfit(target, text) : "is not a time";
  case column_type::datetime:
  case column_type::timestamp:
    return has_shape_and_fraction(text, "0000-00-00 00:00:00") ? day_misfit(target, text)
                                                               : "is not a date and time";
  }
  return std::nullopt;
}

std::optional<std::string> misfit(const table_schema& target, const row& image) {
  for (std::size_t index = 0; index < target.columns.size(); ++index)
    if (const auto reason = misfit(target.columns[index], image[index]))
      return fmt::format("the value of {} {}", target.columns[index].name, *reason);
  return std::nullopt;
}

bool can_be_stored(const table_schema& target, const unique_key& index, const row& image) {
  return std::ranges::all_of(index.parts, [&](const key_part& part) {
    const value cell = image[part.column];
    return cell.is_present() && !misfit(target.columns[part.column], cell);
  });
}

} // namespace penstock
