#pragma once

#include "connectors/blueprint.hpp"
#include "connectors/sql/connection.hpp"

namespace penstock {

/// It has PostgreSQL's own words only for what every server has: they name no type or function that
/// a user or an extension has made.
[[nodiscard]] blueprint read_postgresql_blueprint(connection& session, const table_schema& of);

} // namespace penstock
