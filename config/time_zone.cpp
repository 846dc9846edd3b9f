#include "config/time_zone.hpp"

#include "core/text.hpp"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

namespace penstock {

std::optional<std::string> find_time_zone(const std::string& name) {
  if (equal_ignoring_case(name, "UTC"))
    return "UTC";
  const bool is_offset = name.starts_with('+') || name.starts_with('-');
  if (absl::Time midnight; is_offset && absl::ParseTime("%Ez", name, &midnight, nullptr))
    return absl::FixedTimeZone(static_cast<int>(-absl::ToUnixSeconds(midnight))).name();
  // Abseil also loads paths and "localtime", which differ from node to node.
  const bool is_iana_name = absl::ascii_isupper(static_cast<unsigned char>(name[0]));
  absl::TimeZone zone;
  return is_iana_name && absl::LoadTimeZone(name, &zone) ? std::optional{name} : std::nullopt;
}

} // namespace penstock
