#pragma once

#include "connectors/sql/engine.hpp"

namespace penstock {

/// Reads definitions from the ALL_ views, which show only what the user has rights on.

[[nodiscard]] std::vector<table_name> list_oracle_tables(connection& session);
[[nodiscard]] std::vector<table_schema> describe_oracle_tables(connection& session,
                                                               const std::set<table_name>& wanted);
[[nodiscard]] std::vector<side_effect> list_oracle_side_effects(connection& session);

/// As `engine::check`.
[[nodiscard]] std::vector<diagnostic> check_oracle(connection& session,
                                                   std::span<const table* const> written);

} // namespace penstock
