#pragma once

#include "core/catalog.hpp"
#include "core/change.hpp"
#include "core/event.hpp"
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

  explicit router(const catalog& tables) : catalog_{&tables} {}

  [[nodiscard]] const catalog& tables() const { return *catalog_; }

  /// Whether a rule wants the row event's table and operation. Throws `failure`.
  [[nodiscard]] bool wants(const event& given);

  /// Appends one change, or two where the key changed. Requires a row event that `wants` accepts.
  /// Throws `failure`.
  void route(const event& given, decoder& format, std::vector<routed>& changes);

  /// Things that an operator should hear of, each said once.
  [[nodiscard]] std::vector<std::string> take_notices() { return std::exchange(notices_, {}); }

private:
  using column_entry = text_map<std::optional<std::size_t>>::value_type;

  struct source_table {
    std::optional<catalog::route> path;
    /// By source column. Nothing for one that is dropped or left to the target.
    text_map<std::optional<std::size_t>> columns;
    /// The same by a field's place in the last message, which saves hashing its name.
    std::vector<const column_entry*> by_ordinal;
    /// By target column: whether a unique key uses it.
    std::vector<bool> keyed;
    /// By target column.
    std::vector<lob_policy> empty_lobs;
    bool has_moved_keys = false;
    bool has_checked_key = false;
    bool has_checked_names = false;
  };

  /// A row being put together, and the storage of its respelled values.
  struct draft {
    std::vector<value> cells;
    std::vector<std::string> scratch;
  };

  /// Values that a message names, but does not give.
  struct omissions {
    bool any = false;
    bool may_have_changed = false;
  };

  source_table& look_up(const event& given);
  static const column_entry& entry_for(source_table& source, std::string_view name);
  static std::optional<std::size_t> column_for(source_table& source, const field& sent);
  void check_source_key(source_table& source, const decoder& format) const;
  void check_listed_columns(const rule& by, const event& whole);
  omissions read_after(source_table& source, const event& given, decoder& format);
  void read_before(source_table& source, const event& given, decoder& format);
  static bool may_change_partition(source_table& source, const event& given, const decoder& format);
  bool leaves_doubt(source_table& source);

  const catalog* catalog_;
  text_map<source_table> sources_;
  std::string name_;
  draft before_;
  draft after_;
  std::vector<std::string> notices_;
};

} // namespace penstock
