#pragma once

#include "config/job.hpp"
#include "connectors/target.hpp"

#include <memory>

namespace penstock {

/// For MySQL, MariaDB, TiDB and OceanBase alike.
[[nodiscard]] std::unique_ptr<target> open_mysql_target(const endpoint& address,
                                                        const std::string& job_name);

} // namespace penstock
