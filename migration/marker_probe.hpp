#pragma once

#include "config/job.hpp"
#include "core/diagnostic.hpp"

#include <vector>

namespace penstock {

/// Writes markers on each source, and lists the partitions on which they do not come back as the
/// job's `[sync]` needs them to. Throws as the sources and the stream do.
[[nodiscard]] std::vector<diagnostic> probe_markers(const job& plan);

} // namespace penstock
