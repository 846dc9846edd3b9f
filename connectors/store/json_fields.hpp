#pragma once

#include "connectors/formats/json.hpp"
#include "core/document_layout.hpp"

#include <optional>

namespace penstock {

/// Rows as JSON objects. Numbers are numbers, with all their digits; dates and times are ISO 8601,
/// and a TIMESTAMP ends in Z; bytes are base64; all else is text, JSON columns too.

/// Requires UTF-8.
void append_json_text(std::string& to, std::string_view text);
/// A value as it was written, on one line.
[[nodiscard]] std::string raw_json(json_value given);

/// A FLOAT with the digits that it has, and not those of its canonical form. Others as they are.
[[nodiscard]] std::string_view shortest_text(const column& of, std::string_view bytes,
                                             std::string& scratch);

/// Why JSON cannot hold the row, if it cannot.
[[nodiscard]] std::optional<std::string> find_unspellable(const table& of, const row& image);

/// Leaves out what is unknown or implied. It also gets those members of the object `kept` that are
/// no column. Requires that nothing is unspellable.
void append_json_row(std::string& to, const table& of, const row& image,
                     std::string_view kept = {});

/// A column that the object lacks is NULL. With a `key`, its columns come from that.
[[nodiscard]] row read_json_row(const table& of, std::string_view object, const row_key* key);

} // namespace penstock
