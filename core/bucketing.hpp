#pragma once

#include "core/expression.hpp"
#include "core/ownership.hpp"
#include <optional>
#include <vector>

namespace penstock {

/// Who owns the rows of a rule.
enum class tenure : std::uint8_t { old_side, new_side, both, by_bucket };

/// A rule's part in two-way sync.
struct bucketing {
  tenure owner = tenure::by_bucket;
  std::string unit = "main";
  /// Nothing if all rows are in `bucket::rest`.
  std::optional<expression> formula;
  int count = 0;

  /// Takes the formula's inputs. Throws `failure`.
  [[nodiscard]] bucket find(std::span<const value> inputs) const;
  [[nodiscard]] bool is_owned_by(sync_side side, const bucket& rows, const ownership& state) const;
  [[nodiscard]] bool is_like(const bucketing& other) const;
};

/// The same, for the rows of a target's table.
struct table_bucketing {
  bucketing terms;
  /// The table's, for the formula's.
  std::vector<std::size_t> columns;

  /// Nothing if the image lacks a value, or has one that gives no bucket.
  [[nodiscard]] std::optional<bucket> find(const row& image) const;
};

/// Tells which rows of a target are the users' to write.
struct write_guard {
  sync_side here = sync_side::new_side;
  ownership state;

  /// Nothing if the image does not show it.
  [[nodiscard]] std::optional<bool> protects(const table_bucketing& buckets,
                                             const row& image) const;
};

} // namespace penstock
