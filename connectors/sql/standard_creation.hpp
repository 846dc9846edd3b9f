#pragma once

#include "connectors/blueprint.hpp"
#include "connectors/sql/dialect.hpp"

namespace penstock {

/// Statements for an engine that makes indexes and comments apart from their table, as the
/// standard's followers do.

/// CREATE TABLE, and all that follows it. Requires an adapted blueprint.
[[nodiscard]] std::vector<std::string>
standard_creation(const dialect& speech, const blueprint& plan, const table_name& name);

[[nodiscard]] std::vector<std::string> standard_indexing(const dialect& speech,
                                                         std::span<const blueprint::index> added,
                                                         const table_name& name);

} // namespace penstock
