#pragma once

#include "connectors/sql/engine.hpp"

namespace penstock {

/// Reads definitions from the ALL_ views, which show only what the user has rights on.

/// Gives the owner and the name of each table that users have made.
/// DROPPED is NULL for a partitioned table.
inline constexpr std::string_view oracle_tables_query = R"(
SELECT t.owner, t.table_name FROM all_tables t JOIN all_users u ON u.username = t.owner
WHERE u.oracle_maintained = 'N' AND t.temporary = 'N' AND t.nested = 'NO' AND t.secondary = 'N'
  AND NVL(t.dropped, 'NO') = 'NO' AND (t.iot_type IS NULL OR t.iot_type = 'IOT'))";

[[nodiscard]] std::vector<table_name> list_oracle_tables(connection& session);
[[nodiscard]] std::vector<table_schema> describe_oracle_tables(connection& session,
                                                               const std::set<table_name>& wanted);
[[nodiscard]] std::vector<side_effect> list_oracle_side_effects(connection& session);

/// As `engine::check`.
[[nodiscard]] std::vector<diagnostic> check_oracle(connection& session,
                                                   std::span<const table* const> written);

} // namespace penstock
