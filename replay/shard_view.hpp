#pragma once

#include "config/job.hpp"
#include "replay/logged_statement.hpp"
#include "replay/sql_tables.hpp"

namespace penstock {

/// What a job's rules mean for statements that were written for its sources.
/// Each call throws `failure` if two rules match a table equally well.
class shard_view {
public:
  /// `merges_servers` if one target stands for several shards' servers.
  shard_view(const job& plan, std::vector<rule> rules, bool merges_servers)
      : plan_{&plan}, rules_{std::move(rules)}, merges_servers_{merges_servers} {}

  /// What the server calls the statement's database. A target follows the rules, if they agree.
  [[nodiscard]] std::string database_on(const endpoint& server, sync_side side,
                                        const logged_statement& given);

  /// Whether it writes only to global tables, and to copies that are not the ones applied.
  [[nodiscard]] bool is_for_spare_copy(const logged_statement& given, const sql_terms& terms,
                                       std::span<const table_use> uses);
  /// Whether it would see other shards' rows on the target.
  [[nodiscard]] bool is_shard_local(const logged_statement& given, const sql_terms& terms,
                                    std::span<const table_use> uses);
  /// Of a statement with several tables: those whose shard column it leaves out.
  [[nodiscard]] std::vector<std::string>
  unpruned(const logged_statement& given, const sql_terms& terms, std::span<const table_use> uses);

private:
  [[nodiscard]] table_name name_of(const logged_statement& given, const table_use& use) const;
  [[nodiscard]] const rule* rule_of(const table_name& name);
  [[nodiscard]] std::string moved_database(const table_name& of) const;
  /// The loosest among its shard columns. Nothing if it has none.
  [[nodiscard]] std::optional<column_tie> shard_tie(const rule* by, const sql_terms& terms,
                                                    const table_use& use) const;

  const job* plan_;
  std::vector<rule> rules_;
  bool merges_servers_;
  std::map<table_name, const rule*> known_rules_;
  std::map<table_name, std::string> known_databases_;
};

} // namespace penstock
