#include "migration/child_tables.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

/// For `orders_07`, they include `orders_id` and `order_id`.
std::set<std::string> likely_names(const std::string& table, const column& id) {
  std::string stem = ascii_lower(table);
  std::set<std::string> names{stem + "_id", ascii_lower(id.name)};
  stem.erase(stem.find_last_not_of("0123456789_") + 1);
  names.insert(stem + "_id");
  for (const auto& [plural, singular] : {std::pair{"s", ""}, {"es", ""}, {"ies", "y"}})
    if (const std::string_view ending{plural}; stem.ends_with(ending))
      names.insert(stem.substr(0, stem.size() - ending.size()) + singular + "_id");
  return names;
}

} // namespace

const column* find_dropped_id(const source_table& from) {
  const table_schema& in = *from.definition;
  for (std::size_t place = 0; place < in.columns.size(); ++place) {
    const column& slot = in.columns[place];
    const bool is_primary = std::ranges::any_of(in.unique_keys, [&](const unique_key& key) {
      return key.primary && key.parts.size() == 1 && key.has_column(place);
    });
    if ((slot.auto_increment || is_primary) && !from.by->target_column(slot.name))
      return &slot;
  }
  return nullptr;
}

child_finder::child_finder(const job& plan, source_survey& sources, pace time)
    : sources_{&sources}, time_{std::move(time)} {
  for (target_id id = 0; id < plan.targets.size(); ++id)
    rules_.push_back(plan.rules_of(id));
}

void child_finder::search(const family& kin) {
  for (const source_table& parent : kin.members) {
    if (const column* id = find_dropped_id(parent)) {
      follow_keys(parent, *id);
      guess_by_names(parent, *id, kin);
    }
  }
}

std::vector<child_column> child_finder::found() const {
  const auto all = std::views::values(found_);
  return {all.begin(), all.end()};
}

void child_finder::follow_keys(const source_table& parent, const column& id) {
  if (!references_.contains(parent.server))
    references_[parent.server] =
        time_.persist([&] { return sources_->server(parent.server).surveyor().list_references(); });
  for (const reference& each : references_.at(parent.server))
    if (equal_ignoring_case(to_string(each.parent), to_string(parent.definition->name)) &&
        (each.parent_column.empty() || equal_ignoring_case(each.parent_column, id.name)))
      add(parent, id, each.child, each.column, true);
}

void child_finder::guess_by_names(const source_table& parent, const column& id, const family& kin) {
  const std::string& database = parent.definition->name.database;
  const auto [known, is_new] = columns_.try_emplace({parent.server, database});
  if (is_new) {
    const std::vector<rule> everything{{.from = {database, "*"}}};
    for (const table_schema& each :
         time_.persist([&] { return sources_->server(parent.server).describe(everything); }))
      for (const column& slot : each.columns)
        if (std::string name = ascii_lower(slot.name); name.ends_with("_id"))
          known->second.emplace(std::move(name), each.name);
  }
  std::set<std::string> names = likely_names(parent.name.table, id);
  if (!parent.by->shards)
    names.merge(likely_names(kin.destinations.front().table, id));
  for (const std::string& name : names) {
    for (auto [at, end] = known->second.equal_range(name); at != end; ++at) {
      // In the table itself, such a column is rather its business key.
      const table_name& child = at->second;
      if (std::ranges::none_of(kin.members, [&](const source_table& member) {
            return member.definition->name == child;
          }))
        add(parent, id, child, name, false);
    }
  }
}

void child_finder::add(const source_table& parent, const column& id, const table_name& child,
                       const std::string& column_name, bool has_foreign_key) {
  const table_name name{child.database.empty() ? parent.name.database : child.database, child.table,
                        parent.name.source};
  const bool is_copied = std::ranges::any_of(rules_, [&](const std::vector<rule>& rules) {
    const rule* by = best_rule(rules, name);
    return by != nullptr && !by->exclude && by->target_column(column_name);
  });
  const std::string table = name.source + ":" + to_string(child);
  child_column& entry = found_[{table, ascii_lower(column_name)}];
  if (entry.table.empty() || (has_foreign_key && !entry.has_foreign_key))
    entry = {table, column_name, describe(parent), id.name, has_foreign_key, is_copied};
}

} // namespace penstock
