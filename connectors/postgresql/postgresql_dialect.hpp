#pragma once

#include "connectors/sql/dialect.hpp"

namespace penstock {

/// How the rows of a write reach the server.
enum class row_binding : std::uint8_t {
  arrays,     ///< One statement reads them from an array for each column.
  repetitions ///< The driver runs a statement for each.
};

/// Other values are literals, which the session's pinned settings make safe.
[[nodiscard]] const dialect& postgresql_dialect(row_binding binding = row_binding::arrays);

[[nodiscard]] std::string postgresql_literal(std::string_view text);

/// Whether a CHECK is to keep the column from going below zero, as its type did.
/// A producer may send the upper half of 64 bits as negative numbers.
[[nodiscard]] bool needs_sign_check(const column& original);

} // namespace penstock
