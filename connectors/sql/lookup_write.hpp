#pragma once

#include "connectors/sql/row_store.hpp"

namespace penstock {

/// Writes these columns of the images where no upsert can be trusted to spare other rows: it locks
/// the rows that have their keys, updates those, and inserts the rest.
void write_by_lookup(row_store& rows, const table& target, std::span<const std::size_t> columns,
                     std::span<const row* const> images);

} // namespace penstock
