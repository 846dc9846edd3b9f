#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace penstock {

/// Reads "250ms", "30s", "5m" or "1h 30m". Nothing for anything else, or for more than a year.
[[nodiscard]] std::optional<std::chrono::milliseconds> parse_duration(const std::string& text);

} // namespace penstock
