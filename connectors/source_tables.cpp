#include "connectors/source_tables.hpp"

#include "connectors/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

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
  explicit plain_values(const table& source) : source_{&source} {}

  std::span<const event> decode(std::string_view) override { return {}; }
  [[nodiscard]] column describe(const field& given) const override {
    return source_->columns.at(given.ordinal);
  }
  value read(const field& given, const column&, std::string&) override {
    return given.form == field::shape::null ? value::null() : value{given.text};
  }

private:
  const table* source_;
};

void sort_and_thin(std::vector<row_key>& keys) {
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
}

/// Moves the rows that are wanted to `found`, and leaves wanted only the keys that had none.
void take_wanted(rows_by_table given, keys_by_table& wanted, rows_by_table& found) {
  for (auto& entry : wanted) {
    origin::rows& rows = given[entry.first];
    std::erase_if(rows, [&](const auto& each) {
      return !std::ranges::binary_search(entry.second, each.first);
    });
    std::erase_if(entry.second, [&](const row_key& key) { return rows.contains(key); });
    found[entry.first].merge(rows);
  }
}

/// It takes a right to ask, which a reader need not have.
bool is_known_replica(target& server) {
  try {
    return !server.reader().followed_logs().empty();
  } catch (const failure&) {
    return false;
  }
}

} // namespace

std::string describe(const feeder& from) {
  return from.name.source + ":" + to_string(from.name);
}

source_tables::source_tables(std::span<const endpoint> sources, std::string job_name,
                             const catalog& tables)
    : addresses_{sources.begin(), sources.end()}, job_name_{std::move(job_name)}, tables_{&tables} {
  connect();
  const auto names = sources | std::views::transform(&endpoint::name);
  at_source([&] {
    feeders_ =
        std::make_shared<feeder_map>(std::vector(names.begin(), names.end()), servers_, tables);
  });
}

source_tables::source_tables(const source_tables& other)
    : origin{other}, addresses_{other.addresses_}, job_name_{other.job_name_},
      tables_{other.tables_}, feeders_{other.feeders_} {
  connect();
}

void source_tables::connect() {
  for (const endpoint& address : addresses_) {
    servers_.push_back(open_target(address, job_name_));
    routers_.emplace_back(*tables_, address.name);
  }
}

target& source_tables::replica_of(const feeder& from) {
  const endpoint* address = addresses_.at(from.server).replica.get();
  if (address == nullptr)
    return server_of(from);
  std::unique_ptr<target>& link = replicas_[from.server];
  if (!link)
    link = open_target(*address, job_name_);
  return *link;
}

std::optional<std::string> source_tables::obstacle(const table& destination) const {
  if (feeders_of(destination).empty())
    return fmt::format("no source has a table that goes to {}", to_string(destination.name));
  for (const feeder* from : feeders_of(destination))
    if (!from->has_index)
      return fmt::format("the source's {} has no unique index on the key of {}",
                         to_string(from->name), to_string(destination.name));
  return std::nullopt;
}

std::optional<diagnostic> source_tables::find_replica() {
  for (std::size_t index = 0; index < servers_.size() && !has_only_primaries_; ++index) {
    const endpoint& address = addresses_[index];
    bool is_replica = false;
    at_source([&] { is_replica = !address.is_primary && is_known_replica(*servers_[index]); });
    if (is_replica)
      return diagnostic{
          address.location, fmt::format("source {} is a replica", address.name),
          "nothing is written from it: while it is behind, that would undo newer changes",
          "give `url` the primary, and `replica` this one; or, if it does take the writes, set "
          "`primary = true`"};
  }
  has_only_primaries_ = true;
  return std::nullopt;
}

bool source_tables::deletes(const table& destination) const {
  return std::ranges::all_of(feeders_of(destination),
                             [](const feeder* from) { return from->by->operations.deletes; });
}

std::vector<std::string> source_tables::name_holders(const table& destination, const row_key& key) {
  std::vector<std::string> names;
  for (const feeder* from : feeders_of(destination)) {
    rows_by_table found;
    fetch(*from, {&key, 1}, found);
    if (found[&destination].contains(key))
      names.push_back(describe(*from));
  }
  return names;
}

origin::rows source_tables::read(const table& destination, std::span<const row_key> keys) {
  if (auto why = obstacle(destination))
    throw unfit_target{{.what = std::move(*why)}};
  if (auto replica = find_replica())
    throw unfit_target{std::move(*replica)};
  return find(destination, keys);
}

origin::rows source_tables::find(const table& destination, std::span<const row_key> keys) {
  const bool is_disjoint = std::ranges::all_of(
      feeders_of(destination), [](const feeder* from) { return from->by->disjoint; });
  return std::move(find({{&destination, {keys.begin(), keys.end()}}},
                        is_disjoint ? search::likely_first : search::everywhere)[&destination]);
}

// Each table is asked once for the keys of all its destinations.
rows_by_table source_tables::find(keys_by_table wanted, search how) {
  std::map<const feeder*, std::vector<row_key>> likely;
  for (auto& [destination, keys] : wanted) {
    sort_and_thin(keys);
    for (const feeder* from :
         how != search::everywhere ? feeders_->likely(*destination) : std::vector<const feeder*>{})
      std::ranges::copy(keys, std::back_inserter(likely[from]));
  }
  rows_by_table found;
  rows_by_table given;
  for (auto& [from, keys] : likely) {
    sort_and_thin(keys);
    fetch(*from, keys, given);
  }
  take_wanted(std::exchange(given, {}), wanted, found);

  std::map<const feeder* const*, keys_by_table> by_list;
  for (auto& [destination, keys] : wanted)
    if (!keys.empty() && how != search::likely_only)
      by_list[feeders_of(*destination).data()][destination] = std::move(keys);
  for (keys_by_table& rest : std::views::values(by_list)) {
    std::vector<row_key> keys;
    std::ranges::copy(rest | std::views::values | std::views::join, std::back_inserter(keys));
    sort_and_thin(keys);
    for (const feeder* from : feeders_of(*rest.begin()->first))
      fetch(*from, keys, given);
    take_wanted(std::exchange(given, {}), rest, found);
  }
  return found;
}

void source_tables::expect_rows(const table& destination, const table_name& source) {
  for (const feeder* from : feeders_of(destination))
    if (from->name.table == source.table && from->name.source == source.source)
      feeders_->note_rows(destination, *from);
}

void source_tables::fetch(const feeder& from, std::span<const row_key> keys, rows_by_table& found) {
  std::vector<row_key> wanted;
  for (const row_key& key : keys)
    if (auto own = from.own_key(key))
      wanted.push_back(std::move(*own));
  sort_and_thin(wanted);
  at_source(
      [&] { route(from, server_of(from).read_rows(from.definition.value(), wanted), found); });
}

void source_tables::route(const feeder& from, std::span<const row> stored, rows_by_table& found,
                          const table* like) {
  const table& source = like == nullptr ? from.definition.value() : *like;
  plain_values format{source};
  std::vector<field> fields(source.columns.size());
  std::vector<router::routed> changes;
  for (const row& each : stored) {
    for (std::size_t index = 0; index < fields.size(); ++index)
      fields[index] = {source.columns[index].name,
                       each[index].is_null() ? field::shape::null : field::shape::text,
                       each[index].bytes(), index};
    routers_[from.server].route({.action = event::kind::put,
                                 .database = from.name.database,
                                 .table = from.name.table,
                                 .after = fields},
                                format, changes);
  }

  std::set<const table*> reached;
  for (auto& [destination, entry] : changes) {
    origin::rows& rows = found[destination];
    rows.emplace_hint(rows.end(), std::move(entry.key), std::move(entry.wanted));
    if (from.by->shards && reached.insert(destination).second)
      feeders_->note_rows(*destination, from);
  }
}

} // namespace penstock
