#include "core/canonical.hpp"

#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <limits>

namespace penstock {
namespace {

// Wide enough for any double, and keeps "1e999999999" from filling memory.
constexpr int max_exponent = 400;

constexpr std::size_t day_length = 10;
constexpr std::string_view midnight = " 00:00:00";

bool all_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; });
}

bool is_plain_natural(std::string_view text) {
  return !text.empty() && (text.size() == 1 || text.front() != '0') && all_digits(text);
}

std::string_view without_plus(std::string_view text) {
  return text.substr(text.starts_with('+') ? 1 : 0);
}

std::optional<std::string> plain_real(const column& target, std::string_view text) {
  const auto number = as_double(text);
  if (!number)
    return std::nullopt;
  // Servers read a FLOAT literal as a double first, so only the widened form is exact.
  const auto single = target.width == 32 ? as_single(*number) : std::nullopt;
  return fmt::to_string(single ? static_cast<double>(*single) : *number);
}

std::string_view without_spare_fraction(std::string_view text) {
  if (text.find('.') == std::string_view::npos)
    return text;
  return without_trailing('.', without_trailing('0', text));
}

} // namespace

std::optional<std::string_view> special_value(std::string_view text) {
  static constexpr auto spellings = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"nan", "NaN"},
       {"inf", "Infinity"},
       {"infinity", "Infinity"},
       {"positive_infinity", "Infinity"},
       {"-inf", "-Infinity"},
       {"-infinity", "-Infinity"},
       {"negative_infinity", "-Infinity"}});
  if (text.empty() || text.back() <= '9')
    return std::nullopt;
  for (const auto& [spelling, name] : spellings)
    if (equal_ignoring_case(text, spelling))
      return name;
  return std::nullopt;
}

bool is_uuid(std::string_view text) {
  constexpr std::string_view shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text, shape, [](unsigned char letter, char wanted) {
    return wanted == 'x' ? std::isxdigit(letter) != 0 : letter == '-';
  });
}

std::optional<std::string> plain_decimal(std::string_view text) {
  const bool negative = text.starts_with('-');
  text = negative ? text.substr(1) : without_plus(text);

  int exponent = 0;
  if (const auto mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    const auto given = parse_number<int>(without_plus(text.substr(mark + 1)));
    if (!given || *given > max_exponent || *given < -max_exponent)
      return std::nullopt;
    exponent = *given;
    text = text.substr(0, mark);
  }

  const std::string_view whole = text.substr(0, text.find('.'));
  std::string digits{whole};
  digits += text.substr(std::min(whole.size() + 1, text.size()));
  if (digits.empty() || !all_digits(digits))
    return std::nullopt;

  const auto first = digits.find_first_not_of('0');
  if (first == std::string::npos)
    return "0";
  const auto point = std::ssize(whole) + exponent - static_cast<std::ptrdiff_t>(first);
  digits = std::string{without_trailing('0', std::string_view{digits}.substr(first))};
  if (point <= 0)
    digits = "0." + std::string(static_cast<std::size_t>(-point), '0') + digits;
  else if (point >= std::ssize(digits))
    digits.resize(static_cast<std::size_t>(point), '0');
  else
    digits.insert(static_cast<std::size_t>(point), 1, '.');
  return negative ? '-' + digits : digits;
}

std::optional<double> as_double(std::string_view text) {
  const auto number = parse_number<double>(text);
  if (!number || !std::isfinite(*number))
    return std::nullopt;
  // Only a floating-point number is written with an exponent, and Java's last digit may be off.
  if (text.size() <= std::numeric_limits<double>::digits10 ||
      text.find_first_of("eE") != std::string_view::npos)
    return number;
  const auto given = plain_decimal(text);
  const auto point = std::min(text.find('.'), text.size() - 1);
  const bool is_a_spelling =
      given == plain_decimal(fmt::to_string(*number)) ||
      given == plain_decimal(fmt::format("{:.{}f}", *number, text.size() - point - 1));
  return is_a_spelling ? number : std::nullopt;
}

std::optional<float> as_single(double number) {
  const auto single = static_cast<float>(number);
  if (static_cast<double>(single) == number)
    return single;
  // Producers print a float with as many digits as they like.
  for (int digits = 1; digits <= std::numeric_limits<float>::max_digits10; ++digits)
    if (parse_number<double>(fmt::format("{:.{}g}", single, digits)) == number)
      return single;
  return std::nullopt;
}

value canonical(const column& target, value given, std::string& scratch) {
  if (!given.is_present())
    return given;
  const std::string_view text = given.bytes();
  const auto respelled = [&](std::optional<std::string> spelling) {
    if (!spelling)
      return given;
    scratch = std::move(*spelling);
    return value{scratch};
  };

  if (target.type == column_type::decimal || target.type == column_type::real || target.holds_day())
    if (const auto name = special_value(text))
      return value{*name};

  switch (target.type) {
  case column_type::integer:
  case column_type::bit:
  case column_type::year:
  case column_type::decimal:
    return is_plain_natural(text) ? given : respelled(plain_decimal(text));
  case column_type::real:
    return respelled(plain_real(target, text));
  case column_type::text:
    if (target.form == refinement::uuid && is_uuid(text))
      return respelled(ascii_lower(text));
    return target.padded ? value{without_trailing(' ', text)} : given;
  case column_type::binary:
    if (!target.padded || text.size() >= target.width)
      return given;
    return respelled(std::string{text} + std::string(target.width - text.size(), '\0'));
  case column_type::date: // Oracle's has a time.
    return text.size() == day_length + midnight.size() && text.ends_with(midnight)
               ? value{text.substr(0, day_length)}
               : given;
  case column_type::datetime:
    if (text.size() == day_length)
      return respelled(std::string{text}.append(midnight));
    [[fallthrough]];
  case column_type::time:
  case column_type::timestamp:
    return value{without_spare_fraction(text)};
  default:
    return given;
  }
}

} // namespace penstock
