#pragma once

#include "config/job.hpp"
#include "migration/pace.hpp"

namespace penstock {

/// Waits until each source's `replica` has applied all that the source has now. Throws `failure`
/// if it does not replicate that source, or stands still.
void await_replicas(const job& plan, const pace& time);

} // namespace penstock
