#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace penstock {

/// The same for two texts exactly when they are one JSON document, whatever their spacing, escapes,
/// order of members and spelling of numbers. No number is rounded. Nothing if it is not JSON.
[[nodiscard]] std::optional<std::string> json_form(std::string_view text);

/// Whether each number in the document is a whole one of 64 bits, or a double.
[[nodiscard]] bool has_only_doubles(std::string_view text);

} // namespace penstock
