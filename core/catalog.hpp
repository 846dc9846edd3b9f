#pragma once

#include "core/alteration.hpp"
#include "core/diagnostic.hpp"
#include "core/helper_tables.hpp"
#include "core/rule.hpp"
#include "core/schema.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace penstock {

/// How a target names its tables.
struct naming {
  bool has_databases = true;
  bool ignores_case = false;
  /// It has no tables of its own, only Penstock's notes on its documents or cells.
  bool is_schemaless = false;
  /// It cannot be read back.
  bool is_feed = false;

  /// Equal for two names exactly when the target takes them for one table.
  [[nodiscard]] table_name fold(table_name name) const;
  /// Whether `by` can send rows to this table of the target.
  [[nodiscard]] bool reaches(const rule& by, const table_name& name) const;
};

/// How the producer spreads rows over partitions.
enum class partitioning : std::uint8_t { by_key, by_table, single };

/// The target's statements for an alteration, or none if it cannot make it. Any thread may call it.
using ddl_speller = std::function<std::vector<std::string>(const alteration&)>;

/// What else of a job bears on its tables.
struct catalog_terms {
  /// Whether rows can be read from the source.
  bool has_sources = false;
  /// As `decoder::blanks_lobs`.
  bool blanks_lobs = false;
  ddl_speller spell = [](const alteration&) { return std::vector<std::string>{}; };
  /// Which of the job's targets has them.
  std::size_t home = 0;
  /// Its name, if the job has several.
  std::string label;
};

/// A job's rules, bound to the target's tables. Immutable once built, so threads share it.
class catalog {
public:
  struct route {
    const rule* by = nullptr;
    /// The first, if the rule has shards.
    const table* destination = nullptr;
    /// A key may be deleted on one partition and written on another.
    bool shares_keys = false;
  };

  /// Leaves out the tables that cannot be written safely, and says why in `problems`.
  catalog(std::vector<rule> rules, std::vector<table_schema> definitions, naming names,
          partitioning spread, std::vector<diagnostic>& problems, catalog_terms terms = {});

  /// Of a schemaless target: the first table that the source's rows go to, and that it has no
  /// definition of.
  [[nodiscard]] std::optional<table_name> find_undefined(const table_name& source) const;

  /// Nothing if its rows are filtered. Throws `failure` if they would have nowhere to go.
  [[nodiscard]] std::optional<route> find_route(const table_name& source) const;
  /// Null if that shard is on other targets. Throws as `find_route` does.
  [[nodiscard]] const table* find_shard(const rule& by, const table_name& source,
                                        const sharding::place& shard) const;
  /// Null if its rows are filtered. Throws as `best_rule` does.
  [[nodiscard]] const rule* rule_for(const table_name& source) const;
  /// Unless the name is also that of a table which the job copies.
  [[nodiscard]] std::optional<helper_table> as_helper(const table_name& source) const;
  [[nodiscard]] table_name destination(const rule& by, const table_name& source) const {
    return names_.fold(by.destination(source));
  }
  /// Null unless the job writes this table of the target.
  [[nodiscard]] const table* find_table(const table_name& name) const;
  /// Null unless the job writes any table that the source's rows can go to.
  [[nodiscard]] const table* first_destination(const rule& by, const table_name& source) const;
  /// Whether the job cannot do without reading this table's rows from the source.
  [[nodiscard]] bool needs_source(const table& bound) const {
    return sharing_keys_.contains(&bound) || rereading_.contains(&bound);
  }

  [[nodiscard]] std::vector<std::string> spell(const alteration& step) const {
    return terms_.spell(step);
  }

  [[nodiscard]] std::vector<const table*> tables() const;
  [[nodiscard]] const std::vector<rule>& rules() const { return rules_; }
  /// As it was built from them.
  [[nodiscard]] const std::vector<table_schema>& definitions() const { return definitions_; }
  [[nodiscard]] naming names() const { return names_; }
  [[nodiscard]] partitioning spread() const { return spread_; }
  [[nodiscard]] bool has_sources() const { return terms_.has_sources; }
  /// Says which target the problem is about, where that could be in doubt.
  [[nodiscard]] diagnostic attributed(diagnostic problem) const;

private:
  using writers = std::vector<const rule*>;

  /// The exact names that rules with shards fill, where their templates tell.
  using shard_names = std::map<const rule*, std::set<table_name>>;

  [[nodiscard]] shard_names list_shards() const;
  void check_coverage(const rule& by, const shard_names& exact,
                      std::vector<diagnostic>& problems) const;
  [[nodiscard]] writers rules_for(const table_name& name, const shard_names& exact) const;
  [[nodiscard]] const table& require_table(const rule& by, const table_name& source,
                                           const table_name& name) const;
  [[nodiscard]] const table* table_by_rule(const table_name& source) const;
  void bind(const table_schema& definition, const writers& all, std::vector<diagnostic>& problems);
  void find_model(table& bound, const rule& by);
  void check_order(const table& bound, const writers& all, std::vector<diagnostic>& problems);
  void check_lobs(const table& bound, const rule& by, std::vector<diagnostic>& problems);

  std::vector<rule> rules_;
  std::vector<table_schema> definitions_;
  naming names_;
  partitioning spread_;
  catalog_terms terms_;
  std::map<table_name, table> tables_;
  std::set<const table*> sharing_keys_;
  std::set<const table*> rereading_;
  std::map<const rule*, std::vector<const table*>> models_;
};

} // namespace penstock
