#pragma once

#include "connectors/sql/sql_link.hpp"
#include "core/diagnostic.hpp"

#include <chrono>
#include <memory>
#include <optional>

namespace penstock {

/// Connects through unixODBC. Text is UTF-8, and a statement with arrays runs once for each row.
/// A statement that does not `may_take_long` is cancelled after `patience`. Throws `link_error`.
[[nodiscard]] std::unique_ptr<sql_link>
open_odbc_link(const std::string& settings, std::optional<std::chrono::seconds> patience);

/// A value for `settings`, whatever it holds.
[[nodiscard]] std::string odbc_braced(std::string_view text);

/// Throws `failure` if the error says that the driver is not installed.
void require_odbc_driver(const link_error& error, const std::string& where);

} // namespace penstock
