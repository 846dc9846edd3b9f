#pragma once

#include "connectors/blueprint.hpp"

#include <string_view>

namespace penstock {

/// Takes apart what SHOW CREATE TABLE says of this table. Throws `failure` if it cannot.
[[nodiscard]] blueprint parse_mysql_blueprint(std::string_view shown, const table_schema& of);

} // namespace penstock
