#pragma once

#include "core/row.hpp"
#include "core/schema.hpp"

#include <array>
#include <set>
#include <string>
#include <string_view>

namespace penstock {

/// A change that a job allows to a value which the target cannot hold. Without it, the row is held.
enum class coercion : std::uint8_t {
  null_bad_dates,
  null_infinities,
  remove_nul,
  replace_nul,
  null_empties,
  space_empties,
  cut_fractions
};

using coercion_set = std::set<coercion>;

/// How a job file says it, under `coerce`.
struct coercion_words {
  coercion meaning;
  std::string_view key;
  std::string_view word;
};

inline constexpr auto all_coercions = std::to_array<coercion_words>({
    {coercion::null_bad_dates, "zero_date", "null"},
    {coercion::null_infinities, "infinity", "null"},
    {coercion::remove_nul, "nul", "remove"},
    {coercion::replace_nul, "nul", "replace"},
    {coercion::null_empties, "empty", "null"},
    {coercion::space_empties, "empty", "space"},
    {coercion::cut_fractions, "fraction", "truncate"},
});

/// Takes a canonical value, and leaves it as it is if the column holds it. It may view `scratch`.
[[nodiscard]] value coerce(const coercion_set& allowed, const column& target, value given,
                           std::string& scratch);

/// Whether they can make NULL of a value that is meant for this column.
[[nodiscard]] bool may_give_null(const coercion_set& allowed, const column& target);

[[nodiscard]] std::string to_string(coercion change);

} // namespace penstock
