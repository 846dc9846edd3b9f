#pragma once

#include "connectors/mysql/mysql_connection.hpp"
#include "connectors/table_reader.hpp"

#include <chrono>
#include <optional>

/// As `table_reader` describes them.
namespace penstock {

[[nodiscard]] std::int64_t estimate_mysql_rows(connection& session, const table_name& name);
[[nodiscard]] std::int64_t count_mysql_statements(connection& session);
[[nodiscard]] std::optional<std::chrono::seconds> mysql_replica_lag(mysql_connection& session);

[[nodiscard]] log_position mysql_log_end(connection& session);
[[nodiscard]] std::vector<log_position> mysql_followed_logs(mysql_connection& session);
[[nodiscard]] std::uint64_t mysql_next_id(connection& session, const table_name& name);
[[nodiscard]] id_series mysql_generated_ids(connection& session);

} // namespace penstock
