#include "config/start_point.hpp"

#include "core/diagnostic.hpp"

#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

namespace penstock {

std::chrono::milliseconds parse_moment(std::string_view text) {
  const std::string typed = absl::StrReplaceAll(std::string{text}, {{"UTC", "Z"}});
  // Abseil takes a space in a format for any white space, or none.
  for (const char* format : {"%E4Y-%m-%d %ET %H:%M:%E*S %Ez", "%E4Y-%m-%d %H:%M:%E*S %Ez",
                             "%E4Y-%m-%d %ET %H:%M %Ez", "%E4Y-%m-%d %H:%M %Ez"}) {
    absl::Time moment;
    // Kafka takes a negative time for one of a partition's edges.
    if (absl::ParseTime(format, typed, &moment, nullptr) && moment >= absl::UnixEpoch() &&
        moment != absl::InfiniteFuture())
      return std::chrono::milliseconds{absl::ToUnixMillis(moment)};
  }
  throw failure{{.what = "this is no date and time with a zone, since 1970",
                 .fix = "write it like 2026-04-02T09:00:00Z or 2026-04-02T17:00:00+08:00; "
                        "without a zone, machines would read it differently"}};
}

} // namespace penstock
