#pragma once

#include "connectors/sql/dialect.hpp"

namespace penstock {

/// Values are bound as text, which the statements convert, so no NUMBER passes through a double.
/// Names are quoted as they are.
[[nodiscard]] const dialect& oracle_dialect();

[[nodiscard]] std::string oracle_literal(std::string_view text);

} // namespace penstock
