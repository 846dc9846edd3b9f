#pragma once

#include "core/row.hpp"
#include "core/rule.hpp"

namespace penstock {

/// Whether the row's own values put it in another of the rule's shards than this table, or in none.
/// False if the table lacks a column that would tell.
[[nodiscard]] bool is_misplaced(const rule& by, const table_schema& in, const row& stored);

} // namespace penstock
