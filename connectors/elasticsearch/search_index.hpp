#pragma once

#include "connectors/elasticsearch/search_client.hpp"
#include "connectors/table_reader.hpp"

namespace penstock {

/// An index as a whole. Calls throw as the client's do.

/// Unless it exists.
void create_index(search_client& client, const std::string& name, std::string_view definition);

/// Creates the table's index, and the alias that hides its tombstones. Maps the fields that have no
/// mapping, unless the index's owner has turned that off.
void prepare_index(search_client& client, const table& of);

[[nodiscard]] std::vector<diagnostic> check_index(search_client& client, const std::string& name);

/// Of the documents that were written last.
[[nodiscard]] seq_no sample_index(search_client& client, const std::string& name);

/// The cursor has a connection of its own.
[[nodiscard]] std::unique_ptr<key_cursor> scroll_keys(const search_client& client, const table& of);

} // namespace penstock
