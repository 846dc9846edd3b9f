#pragma once

#include "app/preflight.hpp"

namespace penstock {

/// Whether going on from the checkpoints would leave a gap in a target.

/// In words: what the job's rules do that those of the target's checkpoints did not.
[[nodiscard]] std::optional<std::string> routing_gap(const preflight& job, const job_target& each);

/// Adds an error for each such target, and warns where retention is close.
void check_continuity(preflight& job);

/// Adds an error for each checkpoint that the stream does not have. A run finds these as it reads.
void check_offsets(preflight& job);

} // namespace penstock
