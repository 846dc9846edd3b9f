#pragma once

#include "config/job.hpp"
#include "connectors/formats/debezium_types.hpp"
#include "core/event.hpp"

namespace penstock {

/// The values that only Debezium's PostgreSQL connector sends. Each is spelled as Penstock reads it
/// from the server.

/// As JSON. Unknown if it stands for a large array that did not change.
[[nodiscard]] value read_debezium_array(const field& given, const debezium_type& item,
                                        const stream_config& stream, std::string& scratch);

/// ISO 8601 without the fields that are zero. Returns false if it is malformed.
[[nodiscard]] bool interval_from_iso(std::string_view text, std::string& out);

/// Its name, if the date or timestamp is one of the infinities.
[[nodiscard]] std::optional<std::string_view> debezium_infinity(std::string_view count,
                                                                const debezium_type& type);

} // namespace penstock
