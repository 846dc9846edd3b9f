#pragma once

#include "replay/logged_statement.hpp"

#include <filesystem>
#include <set>
#include <vector>

namespace penstock {

/// What a replay must know before it sends anything. Making it reads the whole capture, so a
/// damaged one is refused first. Throws `failure`.
struct itinerary {
  explicit itinerary(const std::filesystem::path& capture);

  std::int64_t statements = 0;
  std::set<std::string> shards;
  /// The number of each session's last statement, in order.
  std::vector<std::int64_t> session_ends;
  std::size_t most_open_sessions = 0;
  /// Those that its writes name: in lower case, and without their databases.
  std::set<std::string> written_tables;
};

[[nodiscard]] inline std::string session_key(const logged_statement& given) {
  return given.shard + '\0' + given.session;
}

} // namespace penstock
