#include "core/conversion.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

using enum column_type;

/// What continues "... cannot hold".
std::string lost_values(const column& original, const column& stored) {
  if (stored.empty_is_null && !original.empty_is_null &&
      (original.has_charset() || original.holds_bytes()))
    return R"(an empty value, unless `coerce` has empty = "null" or "space")";
  if (original.has_infinity && !stored.has_infinity && original.holds_day())
    return R"(infinity, unless `coerce` has infinity = "null")";
  if (original.has_infinity && !stored.has_infinity)
    return R"(NaN or infinity, unless `coerce` has infinity = "null")";
  const bool has_free_numbers =
      original.form != refinement::array || original.native_type == "numeric[]";
  if (stored.rounds_json && !original.rounds_json && has_free_numbers)
    return "a number in JSON that is more precise than a double";
  if (!stored.is_strict || original.is_strict)
    return {};
  if (stored.holds_day())
    return R"(a zero or impossible date, unless `coerce` has zero_date = "null")";
  if (stored.type == time)
    return "a time below 00:00 or above 24:00";
  if (original.type == text)
    return R"(a NUL character, unless `coerce` has nul = "remove" or "replace")";
  return original.type == json ? "\\u0000 in JSON" : "";
}

std::string lost_room(const column& original, const column& stored) {
  if (stored.type == integer && original.type == integer && !stored.is_widest &&
      original.is_unsigned && !stored.is_unsigned && original.width == stored.width)
    return "the upper half of its range";
  if (stored.type == original.type && stored.scale &&
      (!original.scale || original.scale > stored.scale) && stored.type != real &&
      stored.type >= decimal)
    return fmt::format(
        R"(more than {} digits after the point, unless `coerce` has fraction = "truncate")",
        *stored.scale);
  return original.type == decimal && stored.type == integer && original.width == 0
             ? "more than 64 bits"
             : "";
}

std::string lost_digits(const column& original, const column& stored) {
  const auto whole_digits = [](const column& of) {
    return of.width - std::min(of.width, of.scale.value_or(0));
  };
  const bool are_lost = stored.type == decimal && original.type == decimal && stored.width > 0 &&
                        (original.width == 0 || whole_digits(original) > whole_digits(stored));
  return are_lost ? fmt::format("more than {} digits before the point", whole_digits(stored)) : "";
}

/// What continues the column's name.
std::string lost_meaning(const column& original, const column& stored) {
  if (!original.labels.empty() && stored.labels.empty())
    return "takes any text, and sorts as text";
  if (original.type == geometry && stored.type != geometry)
    return "is bytes: the SRID, then WKB";
  if (original.form == refinement::array && stored.form != refinement::array)
    return "is JSON, and no array";
  if (original.form != stored.form &&
      (original.form == refinement::uuid || original.form == refinement::opaque))
    return fmt::format("is text, and no {}", original.native_type);
  if (original.type == timestamp && stored.type == datetime)
    return "has no time zone, and holds UTC";
  if (original.type != text && stored.type == text)
    return "is text";
  if (original.collation.ends_with("_ci") && !stored.collation.ends_with("_ci"))
    return "minds letter case, accents and trailing spaces";
  return {};
}

} // namespace

std::vector<std::string> list_losses(const column& original, const column& stored) {
  std::vector<std::string> losses;
  if (const std::string meaning = lost_meaning(original, stored); !meaning.empty())
    losses.push_back(fmt::format("{} {}", original.name, meaning));
  for (const std::string& values :
       {lost_digits(original, stored), lost_room(original, stored), lost_values(original, stored)})
    if (!values.empty())
      losses.push_back(fmt::format("{} cannot hold {}", original.name, values));
  return losses;
}

} // namespace penstock
