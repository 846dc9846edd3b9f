#pragma once

#include "core/recheck.hpp"
#include "core/versioned_store.hpp"

namespace penstock {

/// As `repair_rows`, for a store without transactions.
[[nodiscard]] repair_result repair_versioned(versioned_rows& rows, versioned_job& job,
                                             origin& source, const table& target,
                                             std::span<const doubt> doubts,
                                             const repair_care* care);

} // namespace penstock
