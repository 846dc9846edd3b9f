#pragma once

#include "core/row.hpp"
#include "core/schema.hpp"

#include <optional>
#include <string>
#include <string_view>

/// Even in strict mode, servers round decimals and seconds, trim spaces, read '12' as a year or a
/// position, and replace NULL with a new id. These checks keep such values from reaching them.
namespace penstock {

/// Why the column would not store this canonical value unchanged, if it would not.
[[nodiscard]] std::optional<std::string_view> misfit(const column& target, value cell);

/// The first misfit of a row, naming its column.
[[nodiscard]] std::optional<std::string> misfit(const table_schema& target, const row& image);

/// Whether the key's columns are all present and fit. If not, no stored row can have that value.
[[nodiscard]] bool can_be_stored(const table_schema& target, const unique_key& index,
                                 const row& image);

/// Whether the text starts with a day that there was or will be. MySQL also stores others.
[[nodiscard]] bool is_calendar_day(std::string_view text);

} // namespace penstock
