#pragma once

#include "connectors/sql/engine.hpp"

#include <span>
#include <string>
#include <vector>

namespace penstock {

/// As `engine::grants`, for the user at any host.
[[nodiscard]] std::vector<std::string> mysql_grants(const std::string& user,
                                                    std::span<const permission> needed);

} // namespace penstock
