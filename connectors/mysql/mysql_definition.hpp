#pragma once

#include "core/alteration.hpp"

#include <string>

namespace penstock {

/// As `dialect::definition`.
[[nodiscard]] std::string mysql_definition(const column_spec& spec);

/// As `dialect::stored_as`.
[[nodiscard]] column mysql_column(const column& shape);

} // namespace penstock
