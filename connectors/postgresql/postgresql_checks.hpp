#pragma once

#include "connectors/sql/engine.hpp"

namespace penstock {

/// As `engine::check`: rights, what would make a write change other rows or alter a value, and
/// whether the server takes writes.
[[nodiscard]] std::vector<diagnostic> check_postgresql(connection& session,
                                                       std::span<const table* const> written,
                                                       std::span<const table* const> created);

/// As `engine::grants`.
[[nodiscard]] std::vector<std::string> postgresql_grants(const std::string& user,
                                                         std::span<const permission> needed);

} // namespace penstock
