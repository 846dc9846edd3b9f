#include "migration/source_survey.hpp"

#include "connectors/registry.hpp"

#include <algorithm>

namespace penstock {
namespace {

/// What an online schema change leaves beside a table, and a glob takes in by accident.
bool is_helper(const source_table& from, const std::set<table_name>& all) {
  return is_glob(from.by->from.table) &&
         std::ranges::any_of(helper_readings(from.name),
                             [&](const helper_table& each) { return all.contains(each.base); });
}

std::vector<table_name> list_destinations(const source_table& from, naming names) {
  std::map<table_name, table_name> by_folded;
  for (table_name name : from.by->destinations(from.name)) {
    if (!names.has_databases)
      name.database.clear();
    by_folded.emplace(names.fold(name), name);
  }
  std::vector<table_name> all;
  all.reserve(by_folded.size());
  for (auto& [folded, name] : by_folded)
    all.push_back(std::move(name));
  return all;
}

source_table find_commonest(const std::vector<source_table>& members) {
  std::vector<std::pair<source_table, int>> kinds;
  for (const source_table& from : members) {
    const auto alike = std::ranges::find_if(kinds, [&](const auto& kind) {
      const table_schema& other = *kind.first.definition;
      return other.columns == from.definition->columns &&
             other.unique_keys == from.definition->unique_keys;
    });
    ++(alike == kinds.end() ? kinds.emplace_back(from, 0) : *alike).second;
  }
  return std::ranges::max_element(kinds, {}, [](const auto& kind) { return kind.second; })->first;
}

} // namespace

std::string describe(const source_table& from) {
  return from.name.source + ":" + to_string(from.definition->name);
}

source_survey::source_survey(const job& plan, const pace& time) : time_{time} {
  std::vector<rule> in_place;
  in_place.reserve(plan.rules.size());
  for (const rule& by : plan.rules)
    in_place.push_back({.from = by.from});
  for (const endpoint& address : plan.sources) {
    listing& added = sources_.emplace_back(listing{address.name, open_target(address, plan.name)});
    time.persist([&] {
      added.has_databases = added.link->names().has_databases;
      added.tables = added.link->describe(in_place);
    });
  }
}

std::vector<source_table> source_survey::find_covered(std::span<const rule> rules) const {
  std::vector<source_table> covered;
  std::set<table_name> names;
  for (std::size_t place = 0; place < sources_.size(); ++place) {
    const listing& source = sources_[place];
    for (const table_schema& definition : source.tables) {
      for (const rule& by : rules) {
        const table_name name{source.has_databases ? definition.name.database : by.from.database,
                              definition.name.table, source.name};
        if (!by.exclude && by.matches(name) && best_rule(rules, name) == &by) {
          covered.push_back({place, &by, name, &definition});
          names.insert(name);
        }
      }
    }
  }
  std::erase_if(covered, [&](const source_table& from) { return is_helper(from, names); });
  return covered;
}

std::vector<family> source_survey::find_families(std::span<const rule> rules, naming names) const {
  const std::vector<source_table> covered = find_covered(rules);
  std::vector<family> all;
  std::map<std::vector<table_name>, std::size_t> by_destinations;
  // Thousands of destinations are listed once for a rule, and not for each of its tables.
  std::map<std::pair<const rule*, table_name>, std::size_t> by_pattern;
  std::map<std::pair<const rule*, std::string>, std::size_t> by_table;
  for (const source_table& from : covered) {
    if (from.by->is_spare_copy(from.name))
      continue;
    const auto [known, is_new] = by_pattern.try_emplace({from.by, from.by->destination(from.name)});
    if (is_new) {
      std::vector<table_name> destinations = list_destinations(from, names);
      known->second = by_destinations.try_emplace(destinations, all.size()).first->second;
      if (known->second == all.size())
        all.push_back({.destinations = std::move(destinations)});
    }
    all[known->second].members.push_back(from);
    by_table.try_emplace({from.by, from.name.table}, known->second);
  }
  for (const source_table& from : covered)
    if (const auto twin = by_table.find({from.by, from.name.table});
        twin != by_table.end() && from.by->is_spare_copy(from.name))
      all[twin->second].spares.push_back(from);
  for (family& each : all)
    each.model = find_commonest(each.members);
  return all;
}

blueprint source_survey::read_blueprint(const source_table& from) {
  return time_.persist(
      [&] { return server(from.server).surveyor().read_blueprint(*from.definition); });
}

} // namespace penstock
