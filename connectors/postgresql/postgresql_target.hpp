#pragma once

#include "config/job.hpp"
#include "connectors/target.hpp"

#include <memory>

namespace penstock {

[[nodiscard]] std::unique_ptr<target> open_postgresql_target(const endpoint& address,
                                                             const std::string& job_name);

} // namespace penstock
