#pragma once

#include "connectors/hbase/hbase_client.hpp"
#include "connectors/store/document.hpp"

namespace penstock {

/// A row as cells, which all have its version for their timestamp.
///
/// A parent has a cell for each column, and a marker cell of JSON with its stamp. NULL is an empty
/// cell, and the marker lists the columns that are empty without being NULL. A child has only its
/// marker, `PART/NAME`, with its row within. A tombstone is a marker that says so.

/// That of the marker of one row, whose name is as `table_layout::name_of` gives it.
[[nodiscard]] std::string marker_column(const table& of, std::string_view name);
/// Those of a parent's definition.
[[nodiscard]] std::vector<std::string> defined_columns(const table& of);
/// One that a parent has whenever it is no tombstone.
[[nodiscard]] std::string witness_column(const table& of);
/// That of the counter which gives a document its version.
[[nodiscard]] std::string counter_column(const table& of);

/// `repeats_row` has a parent's marker hold its row too, so that a document can be made of the
/// markers alone, even by a node that does not know all the columns yet.
[[nodiscard]] hbase_row cells_of(const table& of, const row_write& given, bool repeats_row);

/// Its `notes` are the marker.
[[nodiscard]] stored_row row_in(const table& of, const hbase_row& stored, const row_key& key);

/// The cells that a parent's tombstone has yet to delete.
[[nodiscard]] std::vector<std::string> remains_in(const table& of, const hbase_row& stored);

/// Of the rows that may be there.
[[nodiscard]] std::vector<std::string> names_in(const table& of, const hbase_row& stored);

[[nodiscard]] document document_in(const hbase_row& stored);

} // namespace penstock
