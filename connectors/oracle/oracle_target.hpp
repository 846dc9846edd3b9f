#pragma once

#include "config/job.hpp"
#include "connectors/target.hpp"

#include <memory>

namespace penstock {

/// Untested: it follows the manual of Oracle Database 19c.
[[nodiscard]] std::unique_ptr<target> open_oracle_target(const endpoint& address,
                                                         const std::string& job_name);

} // namespace penstock
