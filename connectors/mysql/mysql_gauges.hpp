#pragma once

#include "connectors/mysql/mysql_connection.hpp"

#include <chrono>
#include <optional>

/// As `table_reader` describes them.
namespace penstock {

[[nodiscard]] std::int64_t estimate_mysql_rows(connection& session, const table_name& name);
[[nodiscard]] std::int64_t count_mysql_statements(connection& session);
[[nodiscard]] std::optional<std::chrono::seconds> mysql_replica_lag(mysql_connection& session);

} // namespace penstock
