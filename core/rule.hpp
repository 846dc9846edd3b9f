#pragma once

#include "core/schema.hpp"

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace penstock {

/// What to do about DDL that the target does not fit yet.
enum class ddl_policy : std::uint8_t { stop, additive, ignore };

/// What to do where an update has a large column empty or NULL, and may have left it unchanged.
enum class lob_policy : std::uint8_t { write, keep, reread, stop };

struct operation_set {
  bool inserts = true;
  bool updates = true;
  bool deletes = true;

  [[nodiscard]] bool includes(const operation_set& other) const {
    return (inserts || !other.inserts) && (updates || !other.updates) &&
           (deletes || !other.deletes);
  }
};

/// One `[[tables]]` entry: which source tables go where.
struct rule {
  /// Its place in the job file.
  std::string location;
  /// Globs, with `*` and `?`.
  table_name from;
  /// Templates, with `{db}` and `{table}`.
  table_name to{.database = "{db}", .table = "{table}"};
  /// Target columns. Empty for the primary key.
  std::vector<std::string> key;
  std::vector<std::string> drop;
  std::map<std::string, std::string> rename;
  bool disjoint = false;
  /// Its tables go nowhere.
  bool exclude = false;
  operation_set operations;
  ddl_policy ddl = ddl_policy::stop;
  /// By target column, in lower case. An empty name stands for all other large columns.
  std::map<std::string, lob_policy> empty_lobs;
  /// By name. Empty for all.
  std::set<std::string> targets;
  /// Target columns that the stream writes, but that are neither compared nor repaired.
  std::vector<std::string> ignore;
  /// How far apart two floating-point numbers may be, and still count as equal.
  double float_tolerance = 0;

  /// Nothing if the column is dropped.
  [[nodiscard]] std::optional<std::string_view> target_column(std::string_view source_column) const;
  [[nodiscard]] std::optional<lob_policy> policy_for(const column& target) const;

  [[nodiscard]] bool matches(const table_name& source) const;
  [[nodiscard]] table_name destination(const table_name& source) const;
  /// Globs that cover every destination.
  [[nodiscard]] table_name destination_pattern() const { return destination(from); }

  /// Whether two source tables can share a destination.
  [[nodiscard]] bool merges() const;
  /// Higher for an exact name than for any glob, then by the number of literal characters.
  [[nodiscard]] std::size_t specificity() const;
};

[[nodiscard]] bool is_glob(const std::string& pattern);
[[nodiscard]] bool glob_matches(const table_name& pattern, const table_name& name);

/// The most specific rule that matches, or null. Throws `failure` if two are equally specific.
[[nodiscard]] const rule* best_rule(std::span<const rule> rules, const table_name& source);

/// The rules as one target sees them: a rule for other targets keeps its tables from this one.
[[nodiscard]] std::vector<rule> rules_for_target(std::span<const rule> rules,
                                                 const std::string& name);

} // namespace penstock
