#include "core/coercion.hpp"

#include "core/canonical.hpp"
#include "core/fit.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

bool has_fraction(const column& target) {
  return target.scale && (target.type == column_type::decimal || target.type >= column_type::time);
}

std::string without_nul(std::string_view text, const char* instead) {
  return absl::StrReplaceAll({text.data(), text.size()}, {{{"\0", 1}, instead}});
}

/// Nothing for NULL.
std::optional<std::string> apply(coercion change, const column& target, std::string text) {
  switch (change) {
  case coercion::null_bad_dates:
    if (target.holds_day() && target.is_strict && !is_calendar_day(text) && text.find('-') == 4)
      return std::nullopt;
    break;
  case coercion::null_infinities:
    if ((target.holds_number() || target.holds_day()) && special_value(text))
      return std::nullopt;
    break;
  case coercion::remove_nul:
  case coercion::replace_nul:
    if (target.type == column_type::text && target.is_strict)
      return without_nul(text, change == coercion::remove_nul ? "" : "\uFFFD");
    break;
  case coercion::null_empties:
    if (target.empty_is_null && text.empty())
      return std::nullopt;
    break;
  case coercion::space_empties:
    if (target.empty_is_null && text.empty() && !target.holds_bytes())
      return " ";
    break;
  case coercion::cut_fractions:
    // An era, a zone or a unit may follow, which is not to be lost with the digits.
    if (const auto point = text.find('.');
        has_fraction(target) && point != std::string::npos &&
        text.find_first_not_of("0123456789", point + 1) == std::string::npos)
      return text.substr(0, point + 1 + *target.scale);
    break;
  }
  return text;
}

} // namespace

value coerce(const coercion_set& allowed, const column& target, value given, std::string& scratch) {
  if (allowed.empty() || !given.is_present() || !misfit(target, given))
    return given;
  std::optional<std::string> text{given.bytes()};
  for (const coercion change : allowed)
    if (text)
      text = apply(change, target, std::move(*text));
  if (!text)
    return value::null();
  std::string respelled;
  scratch = canonical(target, value{*text}, respelled).bytes();
  return value{scratch};
}

bool may_give_null(const coercion_set& allowed, const column& target) {
  const bool may_be_infinite =
      target.holds_day() || target.type == column_type::real || target.type == column_type::decimal;
  return (allowed.contains(coercion::null_bad_dates) && target.holds_day()) ||
         (allowed.contains(coercion::null_infinities) && may_be_infinite) ||
         (allowed.contains(coercion::null_empties) &&
          (target.has_charset() || target.holds_bytes()));
}

std::string to_string(coercion change) {
  const auto& words = *std::ranges::find(all_coercions, change, &coercion_words::meaning);
  return fmt::format("{} = \"{}\"", words.key, words.word);
}

} // namespace penstock
