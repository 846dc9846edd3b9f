#pragma once

#include "migration/docket.hpp"
#include "migration/drift.hpp"

#include <atomic>

namespace penstock {

enum class extent_of_check : std::uint8_t {
  everything,
  rest,    ///< What an unfinished comparison of everything has left.
  changed, ///< The keys that changed since they were last compared, and the known.
  known    ///< The keys of earlier findings.
};

/// For another thread to show.
struct verify_gauge {
  std::atomic<std::int64_t> rows_done = 0;
  /// Zero if that is unknown.
  std::atomic<std::int64_t> rows_expected = 0;
  std::atomic<std::int64_t> mismatches = 0;
};

struct verification {
  /// Of a full comparison, by pair.
  std::vector<row_counts> rows;
  /// Of the others.
  std::int64_t keys_compared = 0;
  std::vector<finding> findings;
  std::vector<drift> drifts;
  /// Any error among them means that not everything was compared.
  std::vector<diagnostic> problems;
};

/// Reports whatever stops it among the problems, with what was found until then.
[[nodiscard]] verification verify(inquiry& asked, verify_journal& journal, extent_of_check extent,
                                  verify_gauge& gauge);

/// Sets the gauge for a pass over all rows. Throws `failure` if some row is in no range.
void survey_tables(inquiry& asked, verify_gauge& gauge);

} // namespace penstock
