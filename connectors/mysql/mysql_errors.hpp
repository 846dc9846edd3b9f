#pragma once

#include "connectors/mysql/mysql_flavour.hpp"
#include "connectors/sql/error_meaning.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace penstock {

[[nodiscard]] error_meaning classify_mysql_error(int code, std::string_view sql_state,
                                                 mysql_flavour flavour = mysql_flavour::mysql);

/// The message, fit for a log: what it quotes is left out, unless that is known to be names.
[[nodiscard]] std::string without_values(int code, std::string_view message);

} // namespace penstock
