#pragma once

#include "connectors/blueprint.hpp"
#include "core/rule.hpp"

namespace penstock {

/// The target's table for a source's, under the rule. Throws `failure` if the rule does not fit it.
[[nodiscard]] blueprint design_table(const rule& by, blueprint source);

/// The table as a server would describe it, once it was made.
[[nodiscard]] table_schema schema_of(const blueprint& plan, table_name name);

} // namespace penstock
