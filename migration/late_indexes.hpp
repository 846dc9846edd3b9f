#pragma once

#include "migration/layout.hpp"

namespace penstock {

/// A server builds an index from sorted rows much faster than it keeps one up through a copy.
/// Nothing is remembered between the two steps: what is left to do shows in the tables.

/// Takes out the indexes that no write depends on, and returns how many.
std::size_t defer_indexes(blueprint& plan);

/// Statements that add those of them that the table lacks.
[[nodiscard]] std::vector<std::string> plan_indexes(const layout& on, const blueprint& expected,
                                                    const table_schema& found);

/// Runs them, for however long they take. Throws `failure`.
void build_indexes(const layout& on, const blueprint& expected, const table_schema& found);

} // namespace penstock
