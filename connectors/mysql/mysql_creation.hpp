#pragma once

#include "connectors/blueprint.hpp"

#include <string>

namespace penstock {

/// CREATE TABLE, from a blueprint in MySQL's or MariaDB's own words.
[[nodiscard]] std::string mysql_creation(const blueprint& plan, const table_name& name);

} // namespace penstock
