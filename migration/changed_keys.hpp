#pragma once

#include "migration/docket.hpp"

#include <functional>

namespace penstock {

struct changed_keys_report {
  std::int64_t keys_compared = 0;
  /// For each partition of whose messages some keys are unknown, now or since earlier.
  std::vector<diagnostic> gaps;
  /// It stopped early, since the docket had `max_differences`.
  bool is_cut_short = false;
};

/// Compares the keys that changed between each partition's verified mark and the checkpoint given
/// for it. Mismatches go to the docket, and the marks then follow. A key that changes again is in
/// a later stretch, and so is compared again. Requires the inquiry's `feed`.
///
/// `relieve` is called when the docket is full, and may make room in it.
changed_keys_report compare_changed_keys(inquiry& asked, docket& cases, const checkpoint_map& up_to,
                                         const std::function<void()>& relieve);

} // namespace penstock
