#pragma once

#include "core/schema.hpp"
#include "replay/sql_terms.hpp"

namespace penstock {

struct table_use {
  /// With no database, unless the statement names one.
  table_name name;
  /// What qualifies its columns: its alias, or else its name.
  std::string label;
};

/// In the order of the text, and with repeats. Names that WITH defines are left out.
[[nodiscard]] std::vector<table_use> tables_of(const sql_terms& terms);
/// Each once, as `table` or `database.table`.
[[nodiscard]] std::vector<std::string> names_of(const std::vector<table_use>& uses);

/// How a statement's conditions tie down one column of one table.
enum class column_tie : std::uint8_t { loose, to_column, to_value };

[[nodiscard]] column_tie tie_of(const sql_terms& terms, const table_use& use,
                                std::string_view column);

} // namespace penstock
