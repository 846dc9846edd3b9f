#pragma once

#include "connectors/sql/sql_link.hpp"

#include <map>
#include <memory>

namespace penstock {

/// Takes libpq's keywords. A statement's arrays are PostgreSQL's own, of text or of bytes.
/// Throws `link_error`.
[[nodiscard]] std::unique_ptr<sql_link>
open_libpq_link(const std::map<std::string, std::string>& settings);

} // namespace penstock
