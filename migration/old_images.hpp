#pragma once

#include "connectors/source_tables.hpp"
#include "core/diagnostic.hpp"

namespace penstock {

/// PostgreSQL logs only a row's primary key, unless told otherwise, and Debezium makes up the rest
/// of a delete. Lists the tables whose rules need more than that, or whose updates may lack values.
[[nodiscard]] std::vector<diagnostic> check_old_images(source_tables sources,
                                                       const catalog& tables);

} // namespace penstock
