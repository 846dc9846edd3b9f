#pragma once

#include "connectors/sql/dialect.hpp"
#include "connectors/table_reader.hpp"
#include "core/row_key.hpp"

#include <span>

/// Searches by key. Those that take a list take as much of it as one statement should hold, and
/// return how much that was.
namespace penstock {

/// Appends a condition for the rows whose key the target takes for one of these, which come sorted.
[[nodiscard]] std::size_t append_key_condition(statement& sql, const dialect& speech,
                                               const table& target, std::span<const row_key> keys);

void append_range_condition(statement& sql, const dialect& speech, const table& target,
                            const key_range& within);

struct probed_image {
  std::size_t number = 0;
  const row* image = nullptr;
};

/// Appends a query for each stored row that has an image's value of `index`. It gives the image's
/// number, and then that row's key.
[[nodiscard]] std::size_t append_probe(statement& sql, const dialect& speech, const table& target,
                                       const unique_key& index,
                                       std::span<const probed_image> images);

} // namespace penstock
