#pragma once

#include "core/alteration.hpp"
#include "core/rule.hpp"

/// Turns the source's definitions into the target's.
namespace penstock {

/// Nothing if the rule drops the column, or one of the key's.
[[nodiscard]] std::optional<column_spec> in_target(const rule& by, column_spec spec);
[[nodiscard]] std::optional<key_spec> in_target(const rule& by, key_spec key);
/// What Penstock makes for a rule's `origin`.
[[nodiscard]] column origin_column(const std::string& name);

/// For CREATE TABLE. It leaves the name to the caller.
[[nodiscard]] alteration in_target(const rule& by, const alteration& created);

/// Makes a NOT NULL column's implicit default explicit: rows of the old shape may still come, and
/// could not be inserted without one.
void give_default(column_spec& spec);

/// A CREATE TABLE without defaults, which whole rows do not need.
[[nodiscard]] alteration definition_of(const table_schema& model);

} // namespace penstock
