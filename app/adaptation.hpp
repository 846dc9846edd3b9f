#pragma once

#include "app/preflight.hpp"
#include "app/stop_signals.hpp"
#include "core/run_status.hpp"

namespace penstock {

/// After a pipeline has ended in failure: runs the DDL that it asks for, and reads the targets'
/// tables again. Returns whether they have changed so that a new pipeline should go on, with the
/// new catalogs in `job`. If not, `status` may have gained failures.
[[nodiscard]] bool adapt_to_targets(preflight& job, run_status& status, node_report self,
                                    stop_signals& signals);

} // namespace penstock
