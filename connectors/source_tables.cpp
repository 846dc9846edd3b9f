#include "connectors/source_tables.hpp"

#include "connectors/registry.hpp"
#include "core/canonical.hpp"
#include "core/fit.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

/// A source that is away says nothing of the target, whose claims must not be put in doubt.
template <class Work>
void at_source(Work work) {
  try {
    work();
  } catch (const outage& away) {
    throw outage{outage::kind::busy, fmt::format("a source cannot be read: {}", away.what())};
  }
}

/// For values that were read from a table, and so have no encoding.
class plain_values final : public decoder {
public:
  std::span<const event> decode(std::string_view) override { return {}; }
  value read(const field& given, const column&, std::string&) override {
    return given.form == field::shape::null ? value::null() : value{given.text};
  }
};

/// The source's columns that go to the destination's key, in that order. Empty if it lacks any.
std::vector<key_part> parts_like(const table& destination, const rule& by,
                                 const table_schema& source) {
  std::vector<key_part> parts;
  for (const key_part& wanted : destination.key().parts) {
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

void find_key(feeder& from, const table& destination, table_schema source) {
  for (column& slot : source.columns)
    slot.generated = false; // The target's may be an ordinary column.
  unique_key key{.parts = parts_like(destination, *from.by, source)};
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

source_tables::source_tables(std::span<const endpoint> sources, const std::string& job_name,
                             const catalog& tables)
    : addresses_{sources.begin(), sources.end()}, job_name_{job_name}, router_{tables},
      feeders_{std::make_shared<decltype(feeders_)::element_type>()} {
  feeders_->try_emplace(nullptr);
  for (const endpoint& address : sources) {
    servers_.push_back(open_target(address, job_name));
    at_source([&] { add_feeders(servers_.size() - 1); });
  }
}

source_tables::source_tables(const source_tables& other)
    : origin{other}, addresses_{other.addresses_}, job_name_{other.job_name_},
      router_{other.router_.tables()}, feeders_{other.feeders_} {
  for (const endpoint& address : addresses_)
    servers_.push_back(open_target(address, job_name_));
}

void source_tables::add_feeders(std::size_t server) {
  const catalog& tables = router_.tables();
  std::vector<rule> in_place;
  for (const rule& by : tables.rules())
    in_place.push_back({.from = by.from});
  const bool has_databases = servers_[server]->names().has_databases;
  for (const table_schema& definition : servers_[server]->describe(in_place)) {
    for (const rule& by : tables.rules()) {
      const table_name name{has_databases ? definition.name.database : by.from.database,
                            definition.name.table};
      if (!by.matches(name) || tables.rule_for(name) != &by)
        continue;
      const table* destination = tables.find_table(by.destination(name));
      feeder& added = (*feeders_)[destination].emplace_back(feeder{server, &by, name});
      if (destination != nullptr)
        find_key(added, *destination, definition);
    }
  }
}

std::span<const feeder> source_tables::feeders_of(const table& destination) const {
  const auto found = feeders_->find(&destination);
  return found == feeders_->end() ? std::span<const feeder>{} : found->second;
}

std::optional<std::string> source_tables::obstacle(const table& destination) const {
  if (feeders_of(destination).empty())
    return fmt::format("no source has a table that goes to {}", to_string(destination.name));
  for (const feeder& from : feeders_of(destination))
    if (!from.indexed)
      return fmt::format("the source's {} has no unique index on the key of {}",
                         to_string(from.name), to_string(destination.name));
  return std::nullopt;
}

bool source_tables::deletes(const table& destination) const {
  return std::ranges::all_of(feeders_of(destination),
                             [](const feeder& from) { return from.by->operations.deletes; });
}

origin::rows source_tables::read(const table& destination, std::span<const row_key> keys) {
  if (auto why = obstacle(destination))
    throw unfit_target{{.what = std::move(*why)}};
  return find(destination, keys);
}

origin::rows source_tables::find(const table& destination, std::span<const row_key> keys) {
  rows found;
  for (const feeder& from : feeders_of(destination)) {
    const table& source = from.definition.value();
    std::vector<row_key> wanted;
    for (const row_key& key : keys)
      if (auto respelled = respell(key, source))
        wanted.push_back(std::move(*respelled));
    at_source([&] { route(from, server_of(from).read_rows(source, wanted), found); });
  }
  return found;
}

void source_tables::route(const feeder& from, std::span<const row> stored, rows& found) {
  const table& source = from.definition.value();
  plain_values format;
  std::vector<field> fields(source.columns.size());
  std::vector<router::routed> changes;
  for (const row& each : stored) {
    for (std::size_t index = 0; index < fields.size(); ++index)
      fields[index] = {source.columns[index].name,
                       each[index].is_null() ? field::shape::null : field::shape::text,
                       each[index].bytes(), index};
    router_.route({.action = event::kind::put,
                   .database = from.name.database,
                   .table = from.name.table,
                   .after = fields},
                  format, changes);
  }
  for (router::routed& each : changes)
    found.emplace(std::move(each.entry.key), std::move(each.entry.wanted));
}

} // namespace penstock
