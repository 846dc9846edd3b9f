#pragma once

#include "migration/chunks.hpp"
#include "migration/inquiry.hpp"

#include <string>
#include <vector>

namespace penstock {

/// How far a full comparison has come, with no chunk left out. Its JSON is a stored format.
struct scan_progress {
  /// Of a comparison that begins now.
  explicit scan_progress(inquiry& asked);
  /// Throws `failure` unless the text is of the same comparison.
  scan_progress(const inquiry& asked, const std::string& stored);

  [[nodiscard]] std::string encode(const inquiry& asked) const;
  /// Requires that the chunk starts where this stands.
  void pass(const chunk& done);
  /// Moves on to a pair that has a side to read.
  void skip_idle(std::span<const table_pair> pairs);
  void count(const inquiry& asked, const sighting& seen);

  /// The marks as they were at the start, and as the end makes them: at the checkpoints of the
  /// start.
  mark_map marks_seen;
  mark_map marks_earned;

  /// Among the inquiry's pairs. Their number once all are compared.
  std::size_t table = 0;
  std::size_t lead = 0;
  std::optional<row_key> after;
  /// By pair.
  std::vector<row_counts> rows;
};

} // namespace penstock
