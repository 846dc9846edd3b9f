#pragma once

#include "core/diagnostic.hpp"
#include "core/receipt.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace penstock {

/// How a node's run stands.
struct run_status {
  tally counts;
  /// In the whole job, when they were last tried.
  std::int64_t rows_held = 0;
  /// What the target is waited for, if it is.
  std::string blocked;
  /// Of the budget: what is read, and not yet settled.
  std::int64_t in_flight_bytes = 0;
  bool ended = false;
  /// Once it has ended: why it did not do all that it was asked to.
  std::vector<diagnostic> failures;
  /// What to run on the target so that a new run can go on, if the job allows that.
  std::vector<std::string> statements;
  /// The one that they are for.
  target_id unfit = 0;
  /// The last that it was granted.
  std::vector<claim_ptr> claims;
  /// As `arrivals` last had it.
  std::string member;
};

} // namespace penstock
