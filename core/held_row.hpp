#pragma once

#include "core/edit.hpp"
#include "core/partition.hpp"
#include "core/row_key.hpp"
#include "core/schema.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

enum class hold_reason : std::uint8_t {
  conflict,   ///< Another row has one of its unique values.
  rejected,   ///< The target refuses it, or would alter a value.
  incomplete, ///< The image is partial and the row is absent.
  recheck,    ///< The change was applied, but only the source can vouch for the result.
  script      ///< A filter failed on it.
};

/// A row may have a record on each. Newer changes supersede only that among the `rows`.
enum class shelf : std::uint8_t { rows, rechecks };

[[nodiscard]] constexpr shelf shelf_of(hold_reason reason) {
  return reason == hold_reason::recheck ? shelf::rechecks : shelf::rows;
}

/// The names are stored.
[[nodiscard]] std::string_view to_string(hold_reason reason);
[[nodiscard]] std::optional<hold_reason> parse_hold_reason(std::string_view name);

struct hold_cause {
  hold_reason reason = hold_reason::conflict;
  /// May quote row values, so it stays out of logs.
  std::string detail;
  std::optional<row_key> blocker;

  bool operator==(const hold_cause&) const = default;
};

/// Why an edit cannot be written to any target, if that is so. `has_row` says whether it is whole,
/// or lies over a row.
[[nodiscard]] std::optional<hold_cause> find_defect(const edit& wanted, bool has_row);

/// A row's newest state, kept in the target until it can be written. Its image lies over the whole
/// of the old row, which may therefore be deleted at any time.
/// A recheck is never written; its image is the row as it was before the change.
struct held_row {
  row_key key;
  edit wanted;
  hold_cause cause;
  /// The address of the last message that went into it.
  std::string origin;
  /// How often a recheck was asked for again.
  std::int64_t renewals = 0;

  /// Differs after each renewal.
  [[nodiscard]] std::string stamp() const { return std::to_string(renewals) + ' ' + origin; }

  bool operator==(const held_row&) const = default;
};

[[nodiscard]] std::int64_t total_held(const std::map<table_name, std::int64_t>& counts);

/// A row that only the source can put right.
struct doubt {
  const table* destination = nullptr;
  row_key key;
  /// Of its recheck record. Empty for a row on the other shelf.
  std::string stamp;

  bool operator==(const doubt&) const = default;
};

/// Which held rows to try again.
struct retry_scope {
  /// If set, only the conflicts of these tables: a write elsewhere cannot have freed any other.
  std::optional<std::set<const table*>> written_tables;
  bool lists_doubts = false;
  /// As they were listed.
  std::vector<doubt> repairs;
  /// What they have waited for.
  extent_map awaited;
};

struct retry_report {
  std::int64_t held_before = 0;
  std::int64_t released = 0;
  std::int64_t held_after = 0;
  /// Among `held_after`.
  std::int64_t rechecks = 0;
  /// Each is set if the scope asked for it.
  std::optional<std::vector<doubt>> doubts;
  std::optional<std::int64_t> repaired;
  /// Nothing was repaired: a failover or a rewind has put the checkpoints back since the wait.
  bool was_early = false;

  /// Another node's retries count as movement too.
  [[nodiscard]] bool moved() const {
    return released > 0 || repaired > 0 || held_after != held_before;
  }
};

} // namespace penstock
