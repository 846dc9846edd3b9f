#pragma once

#include "app/preflight.hpp"

#include <map>
#include <set>

namespace penstock {

/// What a topic's last messages show.
struct topic_sample {
  std::int64_t partitions = 0;
  std::int64_t messages = 0;
  /// Empty if it has no message, or none of a known format.
  std::string format;
  /// Those that they have rows of.
  std::set<table_name> tables;
  /// Those that they have DDL of.
  std::set<std::string> altered_databases;
  /// Whether a decoder has to go by the target's types.
  bool lacks_types = false;
};

/// Reads a few messages of each topic that the stream names. One that cannot be read is only
/// listed. Throws `failure`.
[[nodiscard]] std::map<std::string, topic_sample> sample_topics(const stream_config& stream);

/// All that its user can see; but if each of `databases` has tables, it may give just those.
/// Throws as a target does.
[[nodiscard]] std::vector<table_schema>
list_all_tables(const endpoint& server, const std::vector<std::string>& databases = {});

} // namespace penstock
