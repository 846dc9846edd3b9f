#pragma once

#include "core/move_entry.hpp"
#include "core/ownership.hpp"

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

namespace penstock {

/// What a pair of jobs keeps on a server of either side. Requires an endpoint with a `sync` role.
/// Calls throw as the target's do, and those that write need it prepared.
class sync_records {
public:
  using deadline = std::optional<std::chrono::steady_clock::time_point>;

  virtual ~sync_records() = default;

  /// As the last marker here has it.
  [[nodiscard]] virtual ownership read_state() = 0;

  /// In one transaction: brings the table of owners up to date for these buckets, and writes enough
  /// markers to reach so many partitions. With no `state`, it repeats the last.
  /// Returns the markers' nonce, or nothing if the server has a later epoch. Throws if it is still
  /// waiting for a bucket's writers at the deadline.
  virtual std::optional<std::int64_t> publish(const std::optional<ownership>& state,
                                              const bucket_set& buckets, std::size_t partitions,
                                              deadline until) = 0;

  [[nodiscard]] virtual std::vector<move_entry> read_trail() = 0;
  /// Returns false if another entry has its number.
  [[nodiscard]] virtual bool append(const move_entry& entry) = 0;
};

} // namespace penstock
