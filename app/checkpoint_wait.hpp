#pragma once

#include "app/preflight.hpp"
#include "migration/pace.hpp"

#include <functional>

namespace penstock {

/// Waits for a job that is running. Each call throws `failure` if a partition is stopped, or if the
/// job has had all of its stream, or stood still, for `patience`.
struct checkpoint_wait {
  /// Until every checkpoint has passed a marker of this epoch. Returns whether a paused bucket was
  /// written before it. Throws `overtaken` for a later one.
  [[nodiscard]] bool for_marker(std::int64_t epoch) const;
  /// Until they have passed the stream's present ends.
  void for_ends() const;

  preflight* job = nullptr;
  pace time;
  std::chrono::milliseconds patience{};
  /// Is called between looks, and may throw.
  std::function<void()> meanwhile;
};

} // namespace penstock
