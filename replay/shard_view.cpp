#include "replay/shard_view.hpp"

#include <algorithm>

namespace penstock {
namespace {

/// Each takes a pass over the statement. No server joins as many.
constexpr std::size_t most_examined = 64;

bool inserts(const sql_terms& terms) {
  return terms[0].is_any({"insert", "replace"});
}

/// With no subquery, union or alternative, each condition holds for every row.
bool is_one_conjunction(const sql_terms& terms) {
  for (std::size_t at = 1; at < terms.size(); ++at)
    if (terms[at].is_any({"select", "or", "xor", "||"}) ||
        (terms[at].is("not") && !terms[at - 1].is("is")))
      return false;
  return true;
}

bool database_matches(const std::string& pattern, const std::string& name) {
  return glob_matches({pattern, "*"}, {name, ""});
}

} // namespace

table_name shard_view::name_of(const logged_statement& given, const table_use& use) const {
  const bool is_only_source = given.shard.empty() && plan_->sources.size() == 1;
  return {use.name.database.empty() ? given.database : use.name.database, use.name.table,
          is_only_source ? plan_->sources.front().name : given.shard};
}

const rule* shard_view::rule_of(const table_name& name) {
  const auto found = known_rules_.find(name);
  return found != known_rules_.end() ? found->second : known_rules_[name] = best_rule(rules_, name);
}

std::string shard_view::database_on(const endpoint& server, sync_side side,
                                    const logged_statement& given) {
  if (given.database.empty())
    return {};
  if (const auto own = plan_->replay.databases.find(server.name);
      own != plan_->replay.databases.end())
    for (const auto& [pattern, name] : own->second)
      if (database_matches(pattern, given.database))
        return name;
  if (side == sync_side::old_side)
    return given.database;
  const table_name whole = name_of(given, {});
  std::string& known = known_databases_[whole];
  return known.empty() ? known = moved_database(whole) : known;
}

std::string shard_view::moved_database(const table_name& of) const {
  std::set<std::string> names;
  for (const rule& by : rules_)
    if (!by.exclude && database_matches(by.from.database, of.database) &&
        (by.sources.empty() || of.source.empty() || by.sources.contains(of.source)))
      names.insert(by.destination(of).database);
  return names.size() == 1 && !is_glob(*names.begin()) ? *names.begin() : of.database;
}

bool shard_view::is_for_spare_copy(const logged_statement& given, const sql_terms& terms,
                                   std::span<const table_use> uses) {
  return !uses.empty() &&
         std::ranges::all_of(inserts(terms) ? uses.first(1) : uses, [&](const table_use& use) {
           const table_name name = name_of(given, use);
           const rule* by = rule_of(name);
           return by != nullptr && by->is_spare_copy(name);
         });
}

std::optional<column_tie> shard_view::shard_tie(const rule* by, const sql_terms& terms,
                                                const table_use& use) const {
  if (by != nullptr && by->applied_copy)
    return std::nullopt;
  std::vector<std::string> columns;
  if (by != nullptr && by->shards)
    columns = by->shards->formula.columns();
  else if (by != nullptr && !by->exclude && !plan_->replay.shard_column.empty())
    columns = {plan_->replay.shard_column};
  std::optional<column_tie> loosest;
  for (const std::string& each : columns)
    loosest = std::min(loosest.value_or(column_tie::to_value), tie_of(terms, use, each));
  return loosest;
}

bool shard_view::is_shard_local(const logged_statement& given, const sql_terms& terms,
                                std::span<const table_use> uses) {
  const bool is_plain = uses.size() <= most_examined && is_one_conjunction(terms);
  std::set<column_tie> ties;
  for (const table_use& use : uses) {
    const rule* by = rule_of(name_of(given, use));
    const bool is_global = by != nullptr && by->applied_copy;
    if (!is_global && (merges_servers_ || (by != nullptr && by->merges())))
      ties.insert(is_plain ? shard_tie(by, terms, use).value_or(column_tie::loose)
                           : column_tie::loose);
  }
  // All rows of one value of the shard column were in one shard.
  const bool keeps_to_one_value =
      ties.contains(column_tie::to_value) && !ties.contains(column_tie::loose);
  return !ties.empty() && !keeps_to_one_value;
}

std::vector<std::string> shard_view::unpruned(const logged_statement& given, const sql_terms& terms,
                                              std::span<const table_use> uses) {
  std::vector<table_use> loose;
  // What an INSERT writes to is not searched.
  uses = uses.subspan(!uses.empty() && inserts(terms) ? 1 : 0);
  for (const table_use& use : uses.first(std::min(uses.size(), most_examined)))
    if (uses.size() > 1 && shard_tie(rule_of(name_of(given, use)), terms, use) == column_tie::loose)
      loose.push_back(use);
  return names_of(loose);
}

} // namespace penstock
