#pragma once

#include "connectors/kafka/survey.hpp"

#include <map>
#include <string>
#include <vector>

namespace penstock::kafka {

/// How a topic removes messages.
struct retention {
  bool is_compacted = false;
  /// Nothing for ever.
  std::optional<std::chrono::milliseconds> time;
  bool has_size_limit = false;
};

using retention_map = std::map<std::string, retention>;

/// Leaves out the topics whose settings cannot be read. Adds warnings to the list's problems.
[[nodiscard]] retention_map read_retention(const client& asker, const stream_config& stream,
                                           topic_list& topics);

/// As `source::check_retention`.
[[nodiscard]] std::vector<diagnostic> warn_of_expiry(client& asker, const stream_config& stream,
                                                     const retention_map& topics,
                                                     const checkpoint_map& stored);

} // namespace penstock::kafka
