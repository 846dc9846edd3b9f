#pragma once

#include "migration/both_sides.hpp"

#include <optional>

namespace penstock {

/// A range of keys that has at most so many rows on any side.
struct chunk {
  const table_pair* pair = nullptr;
  /// In a comparison by lookups, the side whose range it is.
  std::size_t lead = 0;
  key_range keys;
  /// Of a side that has no ranges: its keys. The range then only tells whether more follow.
  std::optional<std::vector<row_key>> listed;
};

/// Cuts a range into chunks. Only the servers compare keys, each in its own order, and the first
/// and last chunks are as open as the range: whatever lies in it lies in a chunk.
class chunk_cutter {
public:
  chunk_cutter(chunk whole, std::size_t rows) : rest_{std::move(whole)}, rows_{rows} {}

  /// A call that throws may be repeated.
  [[nodiscard]] std::optional<chunk> next(both_sides& sides);

private:
  [[nodiscard]] std::optional<row_key> ask_servers(both_sides& sides) const;
  [[nodiscard]] std::optional<row_key> count_ahead() const;

  chunk rest_;
  std::unique_ptr<key_cursor> cursor_;
  std::size_t rows_;
  bool is_done_ = false;
  /// For how many more chunks a key of dense whole numbers need not be asked for.
  int dense_chunks_ = 0;
};

/// Compares checksums, splits the chunk where they differ, and reads rows last.
[[nodiscard]] sighting examine(both_sides& sides, const chunk& part);

} // namespace penstock
