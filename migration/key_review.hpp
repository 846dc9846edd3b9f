#pragma once

#include "migration/audit_report.hpp"
#include "migration/layout.hpp"

namespace penstock {

/// Reports the family's tables whose rows could not be matched by a key. It leaves each destination
/// in `on.existing` as it would be once it was created, or altered as suggested, so that the rows
/// can be judged against that.
void review_keys(layout& on, const family& kin, audit_report& report);

/// The key as DDL defines it.
[[nodiscard]] key_spec spec_of(const table_schema& in, const unique_key& key);

} // namespace penstock
