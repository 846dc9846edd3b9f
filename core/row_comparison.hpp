#pragma once

#include "core/finding.hpp"
#include "core/recheck.hpp"
#include "core/rule.hpp"

#include "core/ownership.hpp"
#include <cstddef>
#include <vector>

namespace penstock {

/// A key whose rows did not match when they were read.
struct mismatch {
  row_key key;
  verdict kind = verdict::different;
  /// Of the target.
  std::vector<std::size_t> columns;
  /// Changes when what differs does.
  std::size_t digest = 0;
  const table* destination = nullptr;
  /// In a job that syncs both ways, where a row shows it.
  std::optional<bucket> lies_in;
};

/// The one definition of "equal", for the rows of one target table.
struct row_comparison {
  struct compared_column {
    std::size_t index = 0;
    /// As the source defines it.
    column origin;
  };

  /// Takes images in the destination's columns. A value that the source does not have is equal.
  [[nodiscard]] std::vector<mismatch> compare(const origin::rows& source,
                                              const origin::rows& target) const;

  const table* destination = nullptr;
  std::vector<compared_column> columns;
  double float_tolerance = 0;
  /// The lack of an operation that the job leaves out is no difference.
  operation_set operations;
};

} // namespace penstock
