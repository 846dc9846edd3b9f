#pragma once

#include "core/finding.hpp"

#include <span>
#include <vector>

namespace penstock {

/// What a job keeps in a target about its comparisons, so that no node takes a difference with it.
/// Calls throw as the target's do.
class finding_records {
public:
  virtual ~finding_records() = default;

  /// Whether the target has the tables, and this user may change them. Only the calls that read
  /// work otherwise.
  [[nodiscard]] virtual bool is_writable() = 0;

  [[nodiscard]] virtual std::vector<finding> list() = 0;
  [[nodiscard]] virtual verdict_counts count() = 0;
  virtual void write(std::span<const finding> findings) = 0;
  /// Keeps those that have another stamp by now.
  virtual void erase(std::span<const finding> findings) = 0;

  [[nodiscard]] virtual mark_map read_marks() = 0;
  /// As part of the transaction that is open, if there is one.
  virtual void write_marks(const mark_map& marks) = 0;
  /// Writes what `marks_to_advance` allows.
  virtual void advance_marks(const mark_map& seen, const mark_map& reached) = 0;
};

} // namespace penstock
