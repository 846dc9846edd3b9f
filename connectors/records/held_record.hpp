#pragma once

#include "connectors/held_entry.hpp"
#include "core/held_row.hpp"

#include <string>
#include <string_view>

/// The stored form of a held row. It goes by column names, so it outlives an ALTER TABLE that makes
/// room for it.
namespace penstock {

/// No other id starts with it, and all others sort before it.
constexpr std::string_view recheck_mark = "r";

/// The SHA-256 of the key's bytes, in hexadecimal. A recheck has its mark for the first digit.
[[nodiscard]] std::string held_id(shelf among, const row_key& key);

[[nodiscard]] named_values name_values(const table& of, const row& image);
/// Nothing unless the values name each column of the table's key.
[[nodiscard]] std::optional<row_key> find_key(const table& of, const named_values& values);

[[nodiscard]] held_entry to_entry(const table& of, const held_row& held);
/// Throws `failure` if the table has lost one of its columns, or now has another key.
[[nodiscard]] held_row from_entry(const table& of, const held_entry& entry);

/// JSON, of all but the table and the id.
[[nodiscard]] std::string encode_record(const held_entry& entry);
/// Throws `failure` if the text is not a record.
[[nodiscard]] held_entry decode_record(table_name table, std::string id, std::string_view record);

} // namespace penstock
