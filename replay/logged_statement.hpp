#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace penstock {

/// One statement of production's traffic.
struct logged_statement {
  /// When it began, since 1970. Nothing if its log has not told a time yet.
  std::optional<std::int64_t> time_us;
  /// Empty where there is only one server.
  std::string shard;
  /// Unique within the shard.
  std::string session;
  /// The session's, as it began. Empty if it had none, or if the log does not tell.
  std::string database;
  std::string sql;

  bool operator==(const logged_statement&) const = default;
};

} // namespace penstock
