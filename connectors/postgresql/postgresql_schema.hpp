#pragma once

#include "connectors/sql/engine.hpp"

namespace penstock {

/// Reads definitions from the catalogs. A partitioned table counts, and its partitions do not.

/// Those that the user has any right on.
[[nodiscard]] std::vector<table_name> list_postgresql_tables(connection& session);
[[nodiscard]] std::vector<table_schema>
describe_postgresql_tables(connection& session, const std::set<table_name>& wanted);
/// Of the triggers, those that fire in this session.
[[nodiscard]] std::vector<side_effect> list_postgresql_side_effects(connection& session);

/// The canonical value of a default as pg_get_expr shows it, if it is a constant.
[[nodiscard]] std::optional<std::string> postgresql_constant(std::string_view shown,
                                                             const column& of);

/// An expression for the table's oid.
[[nodiscard]] std::string postgresql_oid(const table_name& name);

/// The table that a result's first two columns, from `at`, name.
[[nodiscard]] table_name table_named_in(const row& found, std::size_t at = 0);

} // namespace penstock
