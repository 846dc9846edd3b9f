#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace penstock {

/// Where in a stream to begin: for a job's first start, and for `rewind`.
struct start_point {
  enum class kind : std::uint8_t { earliest, latest, time, offsets };

  kind sort = kind::earliest;
  /// Since 1970.
  std::chrono::milliseconds time{};
  /// By partition, as `TOPIC:NUMBER` or a file's name.
  std::map<std::string, std::int64_t> offsets;
  /// Where it was given, for diagnostics.
  std::string location;
};

/// Reads a date and time that has a zone. Throws `failure`.
[[nodiscard]] std::chrono::milliseconds parse_moment(std::string_view text);

} // namespace penstock
