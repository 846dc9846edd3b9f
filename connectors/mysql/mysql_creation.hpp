#pragma once

#include "connectors/blueprint.hpp"

#include <span>
#include <string>

namespace penstock {

/// CREATE TABLE, from a blueprint in MySQL's or MariaDB's own words.
[[nodiscard]] std::string mysql_creation(const blueprint& plan, const table_name& name);

/// The plain indexes share one pass over the rows. InnoDB builds the others one at a time.
[[nodiscard]] std::vector<std::string> mysql_indexing(std::span<const blueprint::index> added,
                                                      const table_name& name);

} // namespace penstock
