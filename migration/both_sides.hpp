#pragma once

#include "migration/table_pair.hpp"

#include <memory>
#include <span>
#include <vector>

namespace penstock {

struct row_counts {
  std::int64_t source = 0;
  std::int64_t target = 0;

  row_counts& operator+=(const row_counts& more) {
    source += more.source;
    target += more.target;
    return *this;
  }
};

/// What one look at some rows showed.
struct sighting {
  row_counts rows;
  std::vector<mismatch> mismatches;
};

/// One thread's connections to the sources and to a target. Calls throw as theirs do.
class both_sides {
public:
  both_sides(std::unique_ptr<target> link, const source_tables& sources)
      : link_{std::move(link)}, sources_{sources} {}

  [[nodiscard]] target& link() { return *link_; }
  [[nodiscard]] source_tables& sources() { return sources_; }
  [[nodiscard]] table_reader& reader(const table_pair::side& of);

  [[nodiscard]] origin::rows read_target(const table& destination, std::span<const row_key> keys);

  [[nodiscard]] std::vector<mismatch> compare_keys(const table_pair& pair,
                                                   std::span<const row_key> keys);
  /// Reads the range from every side.
  [[nodiscard]] sighting compare_range(const table_pair& pair, const key_range& within);
  /// Reads it from one, and looks for those keys across. Counts only that side's rows.
  [[nodiscard]] sighting compare_from(const table_pair& pair, const table_pair::side& lead,
                                      const key_range& within);

private:
  void read_range(const table_pair& pair, const table_pair::side& of, const key_range& within,
                  origin::rows& found);

  std::unique_ptr<target> link_;
  source_tables sources_;
};

} // namespace penstock
