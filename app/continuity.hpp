#pragma once

#include "app/preflight.hpp"

namespace penstock {

/// Whether going on from the checkpoints would leave a gap in a target.

/// In words: what the job's rules do that those of the target's checkpoints did not.
[[nodiscard]] std::optional<std::string> routing_gap(const preflight& job, const job_target& each);

/// Set where no rewind can close that gap: the rows that a store has would stay under their old
/// ids.
[[nodiscard]] std::optional<diagnostic> find_new_layout(const job_target& each);

/// Adds an error for each such target, and warns where retention is close.
void check_continuity(preflight& job);

/// Adds an error for each checkpoint that the stream does not have. A run finds these as it reads.
void check_offsets(preflight& job);

/// The history to record: that of the target or else of another, or this is the first start.
[[nodiscard]] job_history present_history(const preflight& job, const job_target& each);

/// The same places, where partitions that were added to a topic wait for its older ones.
[[nodiscard]] checkpoint_map in_order_of_growth(checkpoint_map places, const job_history& history);

/// A topic whose partitions were added to, and not multiplied, so that no replay keeps the order.
[[nodiscard]] std::optional<std::string> find_reshuffled_topic(const preflight& job,
                                                               const job_history& history);

/// The checkpoints of Kafka partitions that were read, and that the stream no longer has.
[[nodiscard]] checkpoint_map find_vanished(const preflight& job, const job_target& each);

} // namespace penstock
