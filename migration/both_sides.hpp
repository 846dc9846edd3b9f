#pragma once

#include "migration/table_pair.hpp"

#include <functional>
#include <map>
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
  /// By destination.
  std::map<const table*, row_counts> rows;
  /// Also those that go to no table in hand.
  std::int64_t rows_read = 0;
  std::vector<mismatch> mismatches;
};

/// One thread's connections to the sources and to a target. Calls throw as theirs do.
class both_sides {
public:
  /// Null for a table that is left out.
  using pair_finder = std::function<const table_pair*(const table&)>;

  both_sides(std::unique_ptr<target> link, const source_tables& sources, pair_finder find_pair,
             bool reads_replicas)
      : link_{std::move(link)}, sources_{sources}, find_pair_{std::move(find_pair)},
        reads_replicas_{reads_replicas} {}

  [[nodiscard]] target& link() { return *link_; }
  [[nodiscard]] source_tables& sources() { return sources_; }
  [[nodiscard]] table_reader& reader(const table_pair::side& of);

  [[nodiscard]] origin::rows read_target(const table& destination, std::span<const row_key> keys);

  /// Without the rows of tables that are left out. Adds to `rows_read`.
  [[nodiscard]] rows_by_table read_range(const table_pair& pair, const table_pair::side& of,
                                         const key_range& within, std::int64_t& rows_read);

  /// The pair's comparison, less the rows that are not this job's to write.
  [[nodiscard]] std::vector<mismatch> judge(const table_pair& pair, const origin::rows& source,
                                            const origin::rows& copy);

  [[nodiscard]] std::vector<mismatch> compare_keys(const keys_by_table& keys, search how);
  /// Reads the range from every side.
  [[nodiscard]] sighting compare_range(const table_pair& pair, const key_range& within);
  /// Reads it from one, and looks for those keys across. Counts only that side's rows.
  [[nodiscard]] sighting compare_from(const table_pair& pair, const table_pair::side& lead,
                                      const key_range& within);

  /// The same, led by these keys of the target.
  [[nodiscard]] sighting compare_listed(const table_pair& pair, std::vector<row_key> keys);

private:
  void leave_out_foreign(const table& destination, const origin::rows& source,
                         const origin::rows& copy, std::vector<mismatch>& found);

  std::unique_ptr<target> link_;
  source_tables sources_;
  pair_finder find_pair_;
  bool reads_replicas_;
};

/// A source that need have no index on the key, for work that a person has asked for.
class any_source final : public origin {
public:
  explicit any_source(source_tables& sources) : sources_{&sources} {}

  rows read(const table& destination, std::span<const row_key> keys) override {
    return sources_->find(destination, keys);
  }
  [[nodiscard]] bool deletes(const table& destination) const override {
    return sources_->deletes(destination);
  }
  std::vector<std::string> name_holders(const table& destination, const row_key& key) override {
    return sources_->name_holders(destination, key);
  }

private:
  source_tables* sources_;
};

} // namespace penstock
