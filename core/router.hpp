#pragma once

#include "core/catalog.hpp"
#include "core/change.hpp"
#include "core/event.hpp"
#include "core/filter_run.hpp"
#include "core/placer.hpp"
#include "core/text.hpp"

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace penstock {

/// Turns events into changes to (destination table, row key), under a job's rules.
/// It remembers what it has looked up, so an instance serves one thread at a time.
class router {
public:
  struct routed {
    const table* destination = nullptr;
    change entry;
  };

  /// `source` is the name of the one that the events are from, if that is known.
  explicit router(const catalog& tables, std::string source = {})
      : catalog_{&tables}, source_name_{std::move(source)} {}

  [[nodiscard]] const catalog& tables() const { return *catalog_; }

  /// Whether a rule wants the row event's table and operation. Throws `failure`.
  [[nodiscard]] bool wants(const event& given);

  /// Appends one change, two where the key or the shard changed, or none. Requires a row event that
  /// `wants` accepts. Throws `failure`.
  void route(const event& given, decoder& format, std::vector<routed>& changes);

  struct row_buckets {
    const bucketing* terms = nullptr;
    bucket before;
    bucket after;
  };

  /// Requires the same, and a job that syncs both ways.
  [[nodiscard]] row_buckets find_buckets(const event& given, decoder& format);

  void watch_filters(filter_watcher watch) { watch_ = std::move(watch); }

  /// Things that an operator should hear of, each said once.
  [[nodiscard]] std::vector<std::string> take_notices() { return std::exchange(notices_, {}); }

private:
  using column_entry = text_map<std::optional<std::size_t>>::value_type;

  /// How a source table fits the destinations that are defined alike.
  struct mapping {
    catalog::route path;
    /// By source column. Nothing for one that is dropped or left to the target.
    text_map<std::optional<std::size_t>> columns;
    /// The same by a field's place in the last message, which saves hashing its name.
    std::vector<const column_entry*> by_ordinal;
    /// By target column: whether a unique key uses it.
    std::vector<bool> keyed;
    /// By target column.
    std::vector<lob_policy> empty_lobs;
    /// Target columns, with their values.
    std::vector<std::pair<std::size_t, std::string>> origins;
    /// Nothing if the rule has no filters.
    std::optional<filter_run> filters;
    bool has_moved_keys = false;
    bool has_checked_key = false;
    bool has_checked_names = false;
  };

  struct source_table {
    /// A table that the target has yet to learn.
    std::optional<std::pair<const rule*, table_name>> undefined;

    /// Both are nothing if its rows are filtered.
    std::optional<catalog::route> path;
    std::optional<placer> places;
    /// By `table::model`.
    std::map<const table*, mapping> mappings;
  };

  /// What a change means to one table.
  enum class passage : std::uint8_t { stays, leaves, arrives };

  /// A row being put together, and the storage of its respelled values.
  struct draft {
    std::vector<value> cells;
    std::vector<std::string> scratch;
  };

  /// Values that a message names, but does not give.
  struct omissions {
    bool any = false;
    bool may_have_changed = false;
    /// A filter stopped the row.
    bool is_refused = false;
    std::shared_ptr<const std::string> fault;
  };

  source_table& look_up(const event& given);
  static mapping& mapping_for(source_table& source, const table& destination);
  void convert(mapping& source, const table& destination, passage way, const event& given,
               decoder& format, std::vector<routed>& changes);
  void convert_learning(source_table& source, const table& destination, passage way,
                        const event& given, decoder& format, std::vector<routed>& changes);
  void read_filtered(mapping& source, const event& given, decoder& format, omissions& left_out);
  void take_value(mapping& source, std::size_t index, value cell, std::string_view name,
                  const event& given, omissions& left_out);
  static const column_entry& entry_for(mapping& source, std::string_view name);
  static std::optional<std::size_t> column_for(mapping& source, const field& sent);
  void check_source_key(mapping& source, const decoder& format) const;
  void check_listed_columns(const rule& by, const event& whole);
  omissions read_after(mapping& source, const event& given, decoder& format);
  void read_before(mapping& source, const event& given, decoder& format);
  static bool may_change_partition(mapping& source, const event& given, const decoder& format);
  bool leaves_doubt(mapping& source);

  const catalog* catalog_;
  std::string source_name_;
  text_map<source_table> sources_;
  /// By rule and pattern of destinations.
  std::map<std::pair<const rule*, table_name>, placer::shard_map> shards_;
  std::string name_;
  filter_watcher watch_;
  draft before_;
  draft after_;
  std::vector<std::string> notices_;
};

} // namespace penstock
