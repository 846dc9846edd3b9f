#include "connectors/feeders.hpp"

#include "core/canonical.hpp"
#include "core/fit.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>

namespace penstock {
namespace {

/// The source's columns that go to the destination's key, in that order. Empty if it lacks any.
std::vector<key_part> parts_like(const table& destination, const feeder& from,
                                 const table_schema& source) {
  std::vector<key_part> parts;
  const rule& by = *from.by;
  for (const key_part& wanted : from.carried_parts(destination)) {
    const auto found = std::ranges::find_if(source.columns, [&](const column& slot) {
      const auto name = by.target_column(slot.name);
      return name && destination.find_column(*name) == wanted.column;
    });
    if (found == source.columns.end())
      return {};
    parts.push_back({.column = static_cast<std::size_t>(found - source.columns.begin()),
                     .collation = found->collation});
  }
  return parts;
}

std::vector<std::optional<std::string>> find_origins(const feeder& from, const table& destination) {
  std::vector<std::optional<std::string>> origins;
  for (const key_part& part : destination.key().parts) {
    const column& slot = destination.columns[part.column];
    std::string scratch;
    const auto mark = from.by->origin_value(slot.name, from.name);
    origins.push_back(
        mark ? std::optional{std::string{canonical(slot, value{*mark}, scratch).bytes()}}
             : std::nullopt);
  }
  return origins;
}

void find_key(feeder& from, const table& destination, table_schema source) {
  for (column& slot : source.columns)
    slot.generated = false; // The target's may be an ordinary column.
  for (const unique_key& each : source.unique_keys)
    for (const key_part& part : each.primary ? each.parts : std::vector<key_part>{})
      from.primary_columns.push_back(source.columns[part.column].name);
  from.origins = find_origins(from, destination);
  unique_key key{.parts = parts_like(destination, from, source)};
  if (key.parts.empty())
    return;

  const auto index = std::ranges::find_if(source.unique_keys, [&](const unique_key& each) {
    return !each.opaque && std::ranges::is_permutation(each.parts, key.parts, {}, &key_part::column,
                                                       &key_part::column);
  });
  if (index != source.unique_keys.end()) {
    from.indexed.emplace(source, index - source.unique_keys.begin());
    key.primary = index->primary;
    for (key_part& part : key.parts)
      part = *std::ranges::find(index->parts, part.column, &key_part::column);
  }
  from.has_index = std::ranges::any_of(source.unique_keys, [&](const unique_key& each) {
    return !each.opaque &&
           std::ranges::is_permutation(each.parts | std::views::take(key.parts.size()), key.parts,
                                       {}, &key_part::column, &key_part::column);
  });
  // A child's key has its parent's too, and its own finds it.
  const auto is_within = [&](const unique_key& each) {
    return !each.opaque && std::ranges::all_of(each.parts, [&](const key_part& part) {
      return key.has_column(part.column);
    });
  };
  if (const auto own = std::ranges::find_if(source.unique_keys, is_within);
      !from.indexed && !from.by->layout.part.empty() && own != source.unique_keys.end()) {
    from.indexed.emplace(source, own - source.unique_keys.begin());
    from.has_index = true;
  }
  source.unique_keys = {std::move(key)};
  from.definition.emplace(std::move(source), 0);
}

} // namespace

std::optional<row_key> respell(const row_key& key, const table& in) {
  std::vector<value> parts = key.parts();
  std::vector<std::string> scratch(parts.size());
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const column& slot = in.columns[in.key().parts[index].column];
    parts[index] = canonical(slot, parts[index], scratch[index]);
    if (misfit(slot, parts[index]))
      return std::nullopt;
  }
  return row_key{parts};
}

std::vector<key_part> feeder::carried_parts(const table& destination) const {
  std::vector<key_part> parts;
  for (std::size_t index = 0; index < origins.size(); ++index)
    if (!origins[index])
      parts.push_back(destination.key().parts[index]);
  return parts;
}

bool feeder::is_origin_of(const row_key& key) const {
  return by->origin.empty() ||
         std::ranges::equal(origins, key.parts(), [](const auto& mark, value part) {
           return !mark || *mark == part.bytes();
         });
}

std::optional<row_key> feeder::own_key(const row_key& key) const {
  if (by->origin.empty())
    return respell(key, definition.value());
  std::vector<value> own;
  const std::vector<value> parts = key.parts();
  for (std::size_t index = 0; index < parts.size(); ++index)
    if (!origins[index])
      own.push_back(parts[index]);
  return is_origin_of(key) ? respell(row_key{own}, definition.value()) : std::nullopt;
}

feeder_map::feeder_map(std::span<const std::string> names,
                       std::span<const std::unique_ptr<target>> servers, const catalog& tables) {
  std::vector<rule> in_place;
  for (const rule& by : tables.rules())
    in_place.push_back({.from = by.from});

  families found;
  std::vector<std::pair<feeder, table_schema>> spares;
  for (std::size_t server = 0; server < servers.size(); ++server) {
    const bool has_databases = servers[server]->names().has_databases;
    for (const table_schema& definition : servers[server]->describe(in_place)) {
      for (const rule& by : tables.rules()) {
        const table_name name{has_databases ? definition.name.database : by.from.database,
                              definition.name.table, names[server]};
        if (by.matches(name) && tables.rule_for(name) == &by)
          add({server, &by, name}, definition, tables, found);
        else if (by.is_spare_copy(name) && best_rule(tables.rules(), name) == &by)
          spares.emplace_back(feeder{server, &by, name}, definition);
      }
    }
  }

  for (auto& [from, definition] : spares)
    add_spare(std::move(from), definition, tables);
  index(found, tables);
}

void feeder_map::index(const families& found, const catalog& tables) {
  using family_list = std::vector<const std::vector<const feeder*>*>;
  std::map<family_list, std::vector<const table*>> destinations;
  std::map<const table*, family_list> by_table;
  for (const auto& [kind, members] : found)
    for (const table_name& name : kind.first->destinations(members.front()->name))
      if (const table* destination = tables.find_table(name))
        by_table[destination].push_back(&members);
  for (auto& [destination, fed_by] : by_table)
    destinations[std::move(fed_by)].push_back(destination);

  for (const auto& [fed_by, alike] : destinations) {
    std::vector<const feeder*> list;
    for (const auto* members : fed_by)
      list.insert(list.end(), members->begin(), members->end());
    std::ranges::sort(list, {},
                      [](const feeder* from) { return std::tie(from->server, from->name); });
    const feeder_list shared = *lists_.insert(std::move(list)).first;
    for (const table* destination : alike)
      by_destination_[destination] = shared;
  }
}

void feeder_map::add(feeder from, const table_schema& definition, const catalog& tables,
                     families& found) {
  feeder& added = all_.emplace_back(std::move(from));
  const rule& by = *added.by;
  if (const table* destination = tables.first_destination(by, added.name)) {
    find_key(added, *destination, definition);
    found[{&by, by.destination(added.name)}].push_back(&added);
  } else {
    strays_.push_back(&added);
  }
}

void feeder_map::add_spare(feeder from, const table_schema& definition, const catalog& tables) {
  const auto applied = std::ranges::find_if(all_, [&](const feeder& other) {
    return other.by == from.by && other.name.table == from.name.table && other.definition &&
           !other.by->is_spare_copy(other.name);
  });
  if (applied == all_.end()) {
    strays_.push_back(&all_.emplace_back(std::move(from)));
    return;
  }
  const feeder& twin = *applied;
  feeder& added = all_.emplace_back(std::move(from));
  find_key(added, *tables.first_destination(*twin.by, twin.name), definition);
  spares_.emplace_back(&added, &twin);
}

feeder_list feeder_map::of(const table& destination) const {
  const auto found = by_destination_.find(&destination);
  return found == by_destination_.end() ? feeder_list{} : found->second;
}

void feeder_map::note_rows(const table& destination, const feeder& from) {
  const std::scoped_lock guard{noting_};
  if (std::vector<const feeder*>& known = seen_[&destination];
      std::ranges::count(known, &from) == 0)
    known.push_back(&from);
}

std::vector<const feeder*> feeder_map::likely(const table& destination) const {
  const std::scoped_lock guard{noting_};
  const auto found = seen_.find(&destination);
  return found == seen_.end() ? std::vector<const feeder*>{} : found->second;
}

} // namespace penstock
