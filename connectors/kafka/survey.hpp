#pragma once

#include "connectors/kafka/client.hpp"
#include "connectors/source.hpp"
#include "core/diagnostic.hpp"
#include "core/partition.hpp"

#include <chrono>
#include <map>
#include <vector>

namespace penstock::kafka {

/// Questions to the brokers that change nothing, and create no topic. Each throws `failure` if they
/// give no answer for some seconds.

struct topic_list {
  /// Of those that exist.
  std::map<std::string, std::int32_t> partition_counts;
  std::vector<diagnostic> problems;
};

[[nodiscard]] topic_list list_topics(client& asker, const stream_config& stream);

/// An end lies before any transaction that is still open. Throws `failure` if a topic is missing.
[[nodiscard]] extent_map find_extents(client& asker, const stream_config& stream);

/// Leaves out the messages before the first of that time or later.
[[nodiscard]] extent_map narrow_extents(const client& asker, const stream_config& stream,
                                        extent_map whole, std::chrono::milliseconds since);

/// As `source::find_roster`.
[[nodiscard]] std::optional<roster> find_roster(const client& asker, const stream_config& stream,
                                                const std::string& group);

} // namespace penstock::kafka
