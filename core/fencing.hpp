#pragma once

#include "core/job_store.hpp"
#include "core/partition.hpp"

#include <functional>
#include <set>
#include <span>
#include <vector>

/// One writer for each partition, even when a frozen node wakes: every transaction first locks its
/// partitions' tokens, and a new claim must wait for those locks to replace them.
namespace penstock {

/// Within a transaction: locks the claims' tokens, and returns the claims that have been replaced.
[[nodiscard]] std::set<claim_ptr> lock_claims(job_store& store, const std::set<claim_ptr>& claims);

/// Fences earlier owners, and returns where each partition resumes.
[[nodiscard]] std::vector<claimed_progress> take_claims(job_store& store,
                                                        std::span<const claim_ptr> claims);

struct save_report {
  std::set<claim_ptr> fenced;
  /// Of the whole job, after saving.
  checkpoint_map stored;
};

/// Writes the checkpoints that have changed, of the claims that still stand. One whose checkpoint
/// has gone back is fenced too: the target was restored under it, token and all.
[[nodiscard]] save_report save_progress(job_store& store,
                                        std::span<const claimed_progress> progress);

/// A token that no other node draws.
using token_source = std::function<std::int64_t()>;

/// Within a transaction: fences every node, and has these partitions resume at these places.
void move_checkpoints(job_store& store, const checkpoint_map& places,
                      const token_source& new_token);

/// The same in a transaction of its own, unless the job has any checkpoint. Of nodes that start
/// together, one does it, and is told so.
bool set_first_checkpoints(job_store& store, const checkpoint_map& places,
                           const token_source& new_token);

} // namespace penstock
