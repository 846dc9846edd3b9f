#include "core/shadow_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

namespace penstock {
namespace {

std::string describe_routing(const catalog& tables) {
  std::string text;
  for (const rule& by : tables.rules())
    text += fmt::format("{:?} {:?} {} {} {} {} {} {}\n", to_string(by.from), to_string(by.to),
                        by.drop, by.rename, by.exclude, by.operations.inserts,
                        by.operations.updates, by.operations.deletes);
  for (const rule& by : tables.rules())
    if (!by.sources.empty() || !by.placement.empty())
      text += fmt::format("{:?} {} {}\n", to_string(by.from), by.sources, by.placement);
  for (const table* bound : tables.tables()) {
    text += fmt::format("{:?}\n", to_string(bound->name));
    for (const key_part& part : bound->key().parts) {
      const column& slot = bound->columns[part.column];
      text += fmt::format("{:?} {} {}\n", slot.name, static_cast<int>(slot.type),
                          slot.padded ? slot.width : 0);
    }
  }
  return text;
}

} // namespace

shadow_codec::shadow_codec(const catalog& tables) : tables_{&tables} {
  const std::string text = describe_routing(tables);
  routing_ = fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

// A tuple of tuples, in the encoding of `row_key`: each is (database, table, keys...).
std::string shadow_codec::encode(std::span<const batch> batches) const {
  std::string stored;
  std::vector<value> parts;
  for (const batch& each : batches) {
    const table_name& name = each.destination->name;
    if (tables_->find_table(name) != each.destination)
      continue;
    parts = {value{name.database}, value{name.table}};
    for (const change& entry : each.changes)
      parts.emplace_back(entry.key.bytes());
    const row_key group{parts};
    stored += row_key{std::vector{value{group.bytes()}}}.bytes();
  }
  return stored;
}

std::vector<changed_key> shadow_codec::decode(std::string_view stored) const {
  std::vector<changed_key> keys;
  for (const value group : row_key::parts_of(stored)) {
    const std::vector<value> parts = row_key::parts_of(group.bytes());
    const table* destination =
        tables_->find_table({std::string{parts.at(0).bytes()}, std::string{parts.at(1).bytes()}});
    for (const value key : std::span{parts}.subspan(2))
      keys.emplace_back(destination, row_key{row_key::parts_of(key.bytes())});
  }
  return keys;
}

} // namespace penstock
