#pragma once

#include <optional>
#include <string>

namespace penstock {

/// Reads "+08:00", "UTC" or "Asia/Shanghai", and gives it as `absl::LoadTimeZone` takes it.
[[nodiscard]] std::optional<std::string> find_time_zone(const std::string& name);

constexpr const char* time_zone_advice =
    R"(write an offset such as "+08:00", "UTC", or a name such as "Asia/Shanghai")";

} // namespace penstock
