#pragma once

#include "config/job.hpp"
#include "connectors/target.hpp"

namespace penstock {

/// With `search`, HBase is the middle layer of that index.
[[nodiscard]] std::unique_ptr<target> open_hbase_target(const endpoint& address,
                                                        const std::string& job_name);

} // namespace penstock
