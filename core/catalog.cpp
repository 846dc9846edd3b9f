#include "core/catalog.hpp"

#include "core/document_checks.hpp"
#include "core/gatekeeper.hpp"
#include "core/identity.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

/// Whether `narrow` takes the source table that `wide` would have sent to `name`.
bool takes_over(const rule& narrow, const rule& wide, const table_name& name, naming names) {
  return narrow.specificity() > wide.specificity() && wide.matches(narrow.from) && !wide.merges() &&
         narrow.sources.empty() &&
         glob_matches(names.fold(wide.destination(narrow.from)), names.fold(name));
}

/// Whether each source table marks its rows with an origin of its own.
bool have_own_origins(std::span<const rule* const> all) {
  std::vector<table_name> globs;
  for (const rule* by : all) {
    if (by->origin.empty() || by->merges_keys())
      return false;
    const std::vector<table_name> earlier = globs;
    for (const std::string& source :
         by->sources.empty() ? std::set<std::string>{""} : by->sources) {
      table_name& marks = globs.emplace_back();
      for (const auto& [name, text] : by->origin)
        marks.table +=
            by->origin_value(name, {by->from.database, by->from.table, source}).value() + '\n';
      if (std::ranges::any_of(earlier, [&](const table_name& other) {
            return glob_matches(other, marks) || glob_matches(marks, other);
          }))
        return false;
    }
  }
  return true;
}

/// One warning for a rule is enough, however many tables it reaches.
void add_once(std::vector<diagnostic>& problems, diagnostic problem) {
  if (std::ranges::none_of(problems, [&](const diagnostic& earlier) {
        return earlier.where == problem.where && earlier.what == problem.what;
      }))
    problems.push_back(std::move(problem));
}

} // namespace

table_name naming::fold(table_name name) const {
  if (!has_databases)
    name.database.clear();
  if (ignores_case)
    return {.database = ascii_lower(name.database), .table = ascii_lower(name.table)};
  return name;
}

bool naming::reaches(const rule& by, const table_name& name) const {
  const bool is_part = is_schemaless && name.table.find(part_mark) != std::string::npos;
  return glob_matches(fold(by.destination_pattern()), fold(name)) &&
         (!is_part || !by.layout.part.empty() || by.exclude);
}

catalog::catalog(std::vector<rule> rules, std::vector<table_schema> definitions, naming names,
                 partitioning spread, std::vector<diagnostic>& problems, catalog_terms terms)
    : rules_{std::move(rules)}, definitions_{std::move(definitions)}, names_{names},
      spread_{spread}, terms_{std::move(terms)} {
  const shard_names exact = list_shards();
  for (const table_schema& definition : definitions_)
    if (const writers all = rules_for(definition.name, exact); !all.empty())
      bind(definition, all, problems);
  for (const rule& by : rules_)
    if (!by.exclude && !names_.is_schemaless)
      check_coverage(by, exact, problems);
  std::ranges::move(check_documents(*this), std::back_inserter(problems));
}

catalog::shard_names catalog::list_shards() const {
  shard_names exact;
  for (const rule& by : rules_) {
    for (const table_name& name : by.shards ? by.destinations(by.from) : std::set<table_name>{})
      if (const table_name folded = names_.fold(name); !is_glob(to_string(folded)))
        exact[&by].insert(folded);
  }
  return exact;
}

void catalog::check_coverage(const rule& by, const shard_names& exact,
                             std::vector<diagnostic>& problems) const {
  std::string what;
  if (exact.contains(&by)) {
    std::set<table_name> absent = exact.at(&by);
    for (const table_schema& definition : definitions_)
      absent.erase(names_.fold(definition.name));
    if (!absent.empty())
      what = fmt::format("the target lacks {} of the rule's {} tables, such as {}", absent.size(),
                         exact.at(&by).size(), to_string(*absent.begin()));
  } else if (std::ranges::none_of(definitions_, [&](const table_schema& definition) {
               return names_.reaches(by, definition.name);
             })) {
    what = "the rule matches no table: the target has none named " +
           to_string(names_.fold(by.destination_pattern()));
  }
  if (what.empty())
    return;
  const bool may_come = by.ddl == ddl_policy::additive;
  problems.push_back({
      .where = by.location,
      .what = std::move(what),
      .effect = may_come ? "its rows wait for a CREATE TABLE in the stream"
                         : "its rows would have nowhere to go",
      .fix = "create the table, as `penstock schema create` does; grant this user rights on it; or "
             "correct `from` and `to`",
      .level = may_come ? severity::warning : severity::error,
  });
}

catalog::writers catalog::rules_for(const table_name& name, const shard_names& exact) const {
  writers all;
  for (const rule& by : rules_) {
    const bool is_reached =
        exact.contains(&by) ? exact.at(&by).contains(names_.fold(name)) : names_.reaches(by, name);
    if (!by.exclude && is_reached && std::ranges::none_of(rules_, [&](const rule& other) {
          return takes_over(other, by, name, names_);
        }))
      all.push_back(&by);
  }
  return all;
}

void catalog::bind(const table_schema& definition, const writers& all,
                   std::vector<diagnostic>& problems) {
  try {
    table keyed = identify(all, definition);
    if (names_.is_schemaless)
      keyed.layout = lay_out(all, keyed);
    keyed.home = terms_.home;
    table& bound =
        tables_.try_emplace(names_.fold(definition.name), std::move(keyed)).first->second;
    for (const rule* by : all)
      if (by->shards)
        find_model(bound, *by);
    check_order(bound, all, problems);
    for (const rule* by : all) {
      check_lobs(bound, *by, problems);
      for (const std::string& name : by->drop)
        bound.former_columns.try_emplace(ascii_lower(name));
      for (const auto& [old_name, new_name] : by->rename)
        bound.former_columns[ascii_lower(old_name)] = new_name;
    }
  } catch (const failure& refused) {
    problems.push_back(refused.problem());
  }
}

void catalog::find_model(table& bound, const rule& by) {
  std::vector<const table*>& models = models_[&by];
  if (!models.empty() && models.front()->key_columns() != bound.key_columns())
    throw failure{
        {.where = by.location,
         .what = fmt::format("the shards {} and {} have different keys",
                             to_string(models.front()->name), to_string(bound.name)),
         .effect = "nothing is written; a row could not be followed from one to the other",
         .fix = "define them alike; `penstock schema diff` shows how they differ"}};
  const auto alike = std::ranges::find_if(models, [&](const table* model) {
    return model->columns == bound.columns && model->unique_keys == bound.unique_keys;
  });
  bound.model = alike == models.end() ? models.emplace_back(&bound) : *alike;
}

// The stream orders a row's changes only within a partition, and the producer chose the partition
// by the source's own table and primary key.
void catalog::check_order(const table& bound, const writers& all,
                          std::vector<diagnostic>& problems) {
  for (const rule* by : all) {
    if (by->disjoint)
      continue;
    const auto report = [&](std::string what, bool may_be_unordered) {
      if (may_be_unordered && terms_.has_sources && by->operations.deletes) {
        sharing_keys_.insert(&bound);
        return;
      }
      add_once(problems,
               {.where = by->location,
                .what = std::move(what),
                .effect = "if two source rows ever use one key, the changes to one can overwrite "
                          "or delete the other",
                .fix = fmt::format("if that never happens, set `disjoint = true`{}",
                                   may_be_unordered && by->operations.deletes
                                       ? "; or add [sources], so that each delete is rechecked"
                                       : ""),
                .level = may_be_unordered ? severity::error : severity::warning});
    };
    // Rules with globs on both sides may only seem to overlap.
    const bool names_one_table = !is_glob(to_string(by->destination_pattern()));
    const bool joins_databases = by->from.database != all.front()->from.database &&
                                 !is_glob(by->from.database + all.front()->from.database);
    const bool are_apart = have_own_origins(all);
    if (!are_apart &&
        (by->merges() || joins_databases || (all.size() > 1 && (names_one_table || by->shards))))
      report("the rule merges several source tables into one", spread_ != partitioning::single);
    else if (!bound.key().primary && spread_ == partitioning::by_key)
      report("`key` is not the primary key", true);
    else if (!are_apart && (all.size() > 1 || (!names_.has_databases &&
                                               is_glob(by->from.database) && !by->applied_copy)))
      report("source tables of the same name would be merged into one", false);
  }
}

void catalog::check_lobs(const table& bound, const rule& by, std::vector<diagnostic>& problems) {
  for (const column& slot : bound.columns) {
    const auto policy = by.policy_for(slot);
    if (policy == lob_policy::reread && terms_.has_sources)
      rereading_.insert(&bound);
    else if (policy == lob_policy::reread)
      add_once(problems, {.where = by.location,
                          .what = "`empty_lobs` says to reread, and the job has no [sources]",
                          .effect = "the values could not be fetched",
                          .fix = "add the source database under [sources.NAME]"});
    else if (!policy && terms_.blanks_lobs && slot.is_lob && !slot.generated &&
             by.operations.updates && by.target_column(slot.name))
      add_once(problems,
               {.where = by.location,
                .what = fmt::format("the producer may send {}.{} as empty when it did not change",
                                    to_string(bound.name), slot.name),
                .effect = "an update of another column would wipe it",
                .fix = R"(set `empty_lobs` to "keep", "reread" or "stop"; or to "write" if the )"
                       "producer always sends large values"});
  }
}

const table* catalog::table_by_rule(const table_name& source) const {
  const rule* by = best_rule(rules_, source);
  return by == nullptr || by->exclude ? nullptr : first_destination(*by, source);
}

std::optional<helper_table> catalog::as_helper(const table_name& source) const {
  for (helper_table& reading : helper_readings(source)) {
    const table* of_base = table_by_rule(reading.base);
    if (of_base == nullptr)
      continue;
    const table* own = table_by_rule(source);
    if (own == nullptr || (own == of_base && is_glob(best_rule(rules_, source)->from.table)))
      return std::move(reading);
  }
  return std::nullopt;
}

const rule* catalog::rule_for(const table_name& source) const {
  if (source.database == own_database)
    return nullptr;
  const rule* by = best_rule(rules_, source);
  return by == nullptr || by->exclude || by->is_spare_copy(source) || as_helper(source) ? nullptr
                                                                                        : by;
}

std::optional<table_name> catalog::find_undefined(const table_name& source) const {
  const rule* by = names_.is_schemaless ? rule_for(source) : nullptr;
  for (const table_name& name : by == nullptr ? std::set<table_name>{} : by->destinations(source))
    if (find_table(name) == nullptr)
      return name;
  return std::nullopt;
}

std::optional<catalog::route> catalog::find_route(const table_name& source) const {
  const rule* by = rule_for(source);
  if (by == nullptr)
    return std::nullopt;
  const table* found = first_destination(*by, source);
  if (found == nullptr)
    found = &require_table(*by, source, *by->destinations(source).begin());
  return route{.by = by, .destination = found, .shares_keys = sharing_keys_.contains(found)};
}

const table* catalog::find_shard(const rule& by, const table_name& source,
                                 const sharding::place& shard) const {
  const auto name = by.destination(source, shard);
  return name ? &require_table(by, source, *name) : nullptr;
}

const table& catalog::require_table(const rule& by, const table_name& source,
                                    const table_name& name) const {
  if (const table* found = find_table(name))
    return *found;
  throw unfit_target{
      {.what = fmt::format("the rule at {} sends {} to {}, which the target lacks", by.location,
                           to_string(source), to_string(names_.fold(name))),
       .fix = "create that table, or exclude it"}};
}

const table* catalog::first_destination(const rule& by, const table_name& source) const {
  if (!by.shards)
    return find_table(by.destination(source));
  for (const auto& [label, shard] : by.shards->places)
    if (const auto name = by.destination(source, shard))
      if (const table* found = find_table(*name))
        return found;
  return nullptr;
}

const table* catalog::find_table(const table_name& name) const {
  const auto found = tables_.find(names_.fold(name));
  return found == tables_.end() ? nullptr : &found->second;
}

std::vector<const table*> catalog::tables() const {
  std::vector<const table*> all;
  all.reserve(tables_.size());
  for (const auto& [name, bound] : tables_)
    all.push_back(&bound);
  return all;
}

diagnostic catalog::attributed(diagnostic problem) const {
  if (!terms_.label.empty())
    problem.what = fmt::format("target {}: {}", terms_.label, problem.what);
  return problem;
}

} // namespace penstock
