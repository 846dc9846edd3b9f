#pragma once

#include "core/bucketing.hpp"
#include "core/coercion.hpp"
#include "core/document_layout.hpp"
#include "core/expression.hpp"
#include "core/filter.hpp"
#include "core/schema.hpp"

#include <map>
#include <memory>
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

/// Where the rows of a rule go, by their values.
struct sharding {
  struct place {
    /// Templates, as `rule::to`.
    table_name to;
    /// By name. Empty for all.
    std::set<std::string> targets;
  };

  expression formula;
  /// By the formula's result.
  std::map<std::string, place, std::less<>> places;

  /// Takes the formula's inputs. Throws `failure`.
  [[nodiscard]] const place& find(std::span<const value> inputs) const;
};

/// One `[[tables]]` entry: which source tables go where.
struct rule {
  /// Its place in the job file.
  std::string location;
  /// Globs, with `*` and `?`.
  table_name from;
  /// Templates, with `{db}`, `{table}` and `{source}`. A `*` stands for what the shard decides.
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
  /// They never change a row key.
  coercion_set coercions;

  /// By name. Empty for all.
  std::set<std::string> sources;
  /// Whether its tables may come from several sources whose streams are told apart.
  bool spans_sources = false;
  std::shared_ptr<const sharding> shards;
  std::optional<expression> where;
  /// By target column: a template of its value.
  std::map<std::string, std::string> origin;
  /// Of a table that every shard has: globs for the copy that is applied.
  std::optional<table_name> applied_copy;
  /// Nothing unless the job syncs both ways.
  std::optional<bucketing> sync;
  /// They see a row once `where` and `shard` have placed it, and before `drop` and `rename`.
  std::vector<filter> filters;
  document_layout layout;
  /// Of a part: true for a row that has a parent.
  std::optional<expression> has_parent;

  /// By key of the job file: text that changes when these settings place rows otherwise.
  std::map<std::string, std::string> placement;
  /// The name of the target whose rule this is, once `rules_for_target` has chosen it.
  std::string target;

  /// Nothing if the column is dropped.
  [[nodiscard]] std::optional<std::string_view> target_column(std::string_view source_column) const;
  /// The same for a column as the filters leave it.
  [[nodiscard]] std::optional<std::string_view>
  final_column(std::string_view filtered_column) const;
  /// The target's columns whose values the filters give.
  [[nodiscard]] std::vector<column> products() const;

  [[nodiscard]] std::optional<lob_policy> policy_for(const column& target) const;

  [[nodiscard]] bool matches(const table_name& source) const;
  /// Whether the table is a copy of a global one, and not the copy that is applied.
  [[nodiscard]] bool is_spare_copy(const table_name& source) const;
  /// A glob, if the rule has shards.
  [[nodiscard]] table_name destination(const table_name& source) const;
  /// Nothing if that shard is on other targets.
  [[nodiscard]] std::optional<table_name> destination(const table_name& source,
                                                      const sharding::place& shard) const;
  /// All that this target has.
  [[nodiscard]] std::set<table_name> destinations(const table_name& source) const;
  /// Nothing unless the target's column is an `origin`.
  [[nodiscard]] std::optional<std::string> origin_value(std::string_view column_name,
                                                        const table_name& source) const;
  /// The target's columns for those of a formula. Nothing if it lacks any.
  [[nodiscard]] std::optional<std::vector<std::size_t>> columns_for(const expression& formula,
                                                                    const table_schema& in) const;
  /// Globs that cover every destination.
  [[nodiscard]] table_name destination_pattern() const { return destination(from); }

  /// Whether two source tables can share a destination.
  [[nodiscard]] bool merges() const;
  /// Whether they can also share their `origin`.
  [[nodiscard]] bool merges_keys() const;
  /// Higher for an exact name than for any glob, then by the number of literal characters, and
  /// then for a rule that picks its sources.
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
