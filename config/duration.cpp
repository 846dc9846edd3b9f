#include "config/duration.hpp"

#include "core/text.hpp"

#include <absl/time/time.h>

namespace penstock {

std::optional<std::chrono::milliseconds> parse_duration(const std::string& text) {
  std::string plain = ascii_lower(text);
  std::erase(plain, ' ');
  absl::Duration length;
  if (!absl::ParseDuration(plain, &length) || length < absl::ZeroDuration() ||
      length > absl::Hours(366 * 24))
    return std::nullopt;
  return absl::ToChronoMilliseconds(absl::Ceil(length, absl::Milliseconds(1)));
}

} // namespace penstock
