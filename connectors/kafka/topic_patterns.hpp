#pragma once

#include "config/job.hpp"

#include <string>
#include <vector>

namespace penstock::kafka {

/// An entry of `topics` is a name, a glob with `*` or `?`, or a regular expression that starts with
/// `^`. No topic's name has any of these.
[[nodiscard]] bool is_pattern(const std::string& entry);

/// Those of the names that it matches. Throws `failure` if it is malformed.
[[nodiscard]] std::vector<std::string>
matching(const stream_config& stream, const std::string& entry, std::vector<std::string> names);

/// The stream's topics, as librdkafka takes them.
[[nodiscard]] std::vector<std::string> subscription(const stream_config& stream);

} // namespace penstock::kafka
