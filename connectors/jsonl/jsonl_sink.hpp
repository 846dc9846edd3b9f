#pragma once

#include "config/job.hpp"
#include "connectors/target.hpp"

namespace penstock {

/// A line of JSON for each change: in a file for each table, or in the topic that `options` name.
[[nodiscard]] std::unique_ptr<target> open_jsonl_target(const endpoint& address,
                                                        const std::string& job_name);

} // namespace penstock
