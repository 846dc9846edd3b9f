#pragma once

#include "core/ownership.hpp"
#include "migration/inquiry.hpp"

namespace penstock {

/// What a cut-over requires of the job that reads the side which is to close, for one target.

/// Rows are held, or differ.
class rows_in_the_way : public failure {
public:
  using failure::failure;
};

/// Throws `failure` unless a comparison of all rows has finished under the present rules.
void require_full_comparison(inquiry& asked);

/// While users write: compares the keys that have changed, until few are left for the pause.
/// Throws if a row is known to differ.
void catch_up_comparing(inquiry& asked);

/// With these buckets paused and drained: throws unless all of their rows are written and equal.
void require_equal_at_rest(inquiry& asked, const bucket_set& moving);

} // namespace penstock
