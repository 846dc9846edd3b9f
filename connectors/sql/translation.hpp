#pragma once

#include "connectors/blueprint.hpp"
#include "connectors/sql/dialect.hpp"

namespace penstock {

/// How much of a table an engine can be given, beyond columns, unique keys and plain defaults.
enum class detail : std::uint8_t { least, full };

/// The column as this engine would have it, in nobody's own words. Adds what is lost to `losses`.
[[nodiscard]] blueprint::field translate(const blueprint::field& given, const dialect& speech,
                                         detail kept, std::vector<std::string>& losses);

/// The same for a whole table.
[[nodiscard]] blueprint translate(blueprint plan, const dialect& speech, detail kept);

} // namespace penstock
