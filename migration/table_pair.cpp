#include "migration/table_pair.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

namespace penstock {
namespace {

constexpr std::size_t usual_page_rows = 500;
constexpr std::size_t page_rows_with_lobs = 50;

/// By the destination's column: the feeder's that goes there.
using column_map = std::map<std::size_t, std::size_t>;

[[noreturn]] void refuse(const table& destination, std::string where, std::string what,
                         std::string fix) {
  throw failure{{std::move(where), std::move(what),
                 fmt::format("table {} is skipped", to_string(destination.name)), std::move(fix)}};
}

const feeder& dereference(const feeder* from) {
  return *from;
}

column_map map_columns(const table& destination, const feeder& from) {
  if (!from.definition)
    refuse(destination, from.by->location,
           fmt::format("the source's {} lacks a column of the key of {}", to_string(from.name),
                       to_string(destination.name)),
           "correct `key` and `rename`");
  column_map mapped;
  for (std::size_t index = 0; index < from.definition->columns.size(); ++index) {
    const auto name = from.by->target_column(from.definition->columns[index].name);
    const auto at = name ? destination.find_column(*name) : std::nullopt;
    if (name && !at)
      refuse(destination, from.by->location,
             fmt::format("table {} has no column {}", to_string(destination.name), *name),
             "add the column, or list it under `drop` or `rename`");
    if (at && !destination.columns[*at].generated)
      mapped[*at] = index;
  }
  return mapped;
}

bool is_ignored(const column& slot, const feeder& from) {
  return std::ranges::any_of(from.by->ignore, [&](const std::string& name) {
    return equal_ignoring_case(name, slot.name);
  });
}

/// A script may give any column.
bool may_be_filtered(const column& slot, const feeder& from, bool has_source) {
  return (!has_source && !slot.generated &&
          std::ranges::any_of(from.by->filters,
                              [](const filter& step) { return step.kind.starts_with("lua"); })) ||
         std::ranges::any_of(from.by->products(), [&](const column& made) {
           return equal_ignoring_case(made.name, slot.name);
         });
}

/// Whether the servers give the same text for the same value.
bool spell_alike(const column& one, const column& other) {
  return one.type == other.type && (one.type == column_type::real || one.scale == other.scale) &&
         (!one.holds_bytes() || !other.padded || (one.padded && one.width == other.width));
}

bool order_alike(const table& destination, const feeder& from) {
  const table& source = from.definition.value();
  const auto is_alike = [&](const key_part& ours, const key_part& theirs) {
    const column& one = source.columns[ours.column];
    const column& other = destination.columns[theirs.column];
    // PostgreSQL's order of text depends on the machine, and engines differ in the days that they
    // have.
    const bool is_any_engines = one.form == other.form && (one.type == column_type::integer ||
                                                           one.type == column_type::decimal);
    const bool is_one_engines =
        one.native_type == other.native_type &&
        (one.native_type.empty() || one.type != column_type::text || one.form == refinement::uuid);
    return (is_any_engines || is_one_engines) && one.type == other.type &&
           ours.collation == theirs.collation && one.labels == other.labels &&
           (!other.holds_bytes() || spell_alike(one, other));
  };
  return !from.by->shards && from.by->origin.empty() &&
         (!from.indexed || from.indexed->key().parts == source.key().parts) &&
         std::ranges::equal(source.key().parts, destination.key().parts, is_alike);
}

bool respells_keys(const table& destination, const feeder& from) {
  const table& source = from.definition.value();
  const auto is_kept = [&](const key_part& ours, const key_part& theirs) {
    const column& one = source.columns[ours.column];
    const column& other = destination.columns[theirs.column];
    if (one.type != column_type::text && one.type != column_type::binary)
      return true;
    if (other.type == column_type::text)
      return !other.padded || (one.padded && one.type == other.type);
    return other.type == column_type::binary && (!other.padded || spell_alike(one, other));
  };
  return !std::ranges::equal(source.key().parts, from.carried_parts(destination), is_kept);
}

void allow(table_pair& pair, std::string_view what, const std::set<std::string>& names) {
  if (!names.empty())
    pair.allowances.push_back(fmt::format("{}: {}", what, fmt::join(names, ", ")));
}

/// Where the rules of merged tables differ, the stricter counts.
void choose_columns(table_pair& pair, feeder_list feeders, std::span<const column_map> maps) {
  const table& destination = pair.destination();
  std::set<std::string> ignored;
  std::set<std::string> own;
  for (std::size_t index = 0; index < destination.columns.size(); ++index) {
    const column& slot = destination.columns[index];
    const auto giver = std::ranges::find_if(maps, [&](auto& map) { return map.contains(index); });
    if (std::ranges::all_of(feeders, [&](const feeder* from) { return is_ignored(slot, *from); })) {
      if (destination.key().has_column(index))
        refuse(destination, feeders.front()->by->location,
               fmt::format("`ignore` has {}, which is part of the key", slot.name),
               "remove it from `ignore`");
      pair.ignored.push_back(index);
      ignored.insert(slot.name);
    } else if (std::ranges::any_of(feeders, [&](const feeder* from) {
                 return may_be_filtered(slot, *from, giver != maps.end());
               })) {
      pair.comparison.columns.push_back({index, slot});
    } else if (giver == maps.end()) {
      if (!destination.key().has_column(index))
        own.insert(slot.name);
    } else {
      const feeder& from = *feeders[static_cast<std::size_t>(giver - maps.begin())];
      pair.comparison.columns.push_back({index, from.definition.value().columns[giver->at(index)]});
    }
  }
  std::set<std::string> dropped;
  for (const feeder& from : feeders | std::views::transform(dereference))
    for (const column& slot : from.definition.value().columns)
      if (!from.by->target_column(slot.name))
        dropped.insert(slot.name);
  allow(pair, "ignored columns", ignored);
  allow(pair, "dropped columns", dropped);
  allow(pair, "columns that the target fills itself", own);
}

void choose_leniency(table_pair& pair, feeder_list feeders) {
  row_comparison& terms = pair.comparison;
  terms.float_tolerance = feeders.front()->by->float_tolerance;
  for (const feeder& from : feeders | std::views::transform(dereference)) {
    const operation_set& applied = from.by->operations;
    terms.float_tolerance = std::min(terms.float_tolerance, from.by->float_tolerance);
    terms.operations = {terms.operations.inserts && applied.inserts,
                        terms.operations.updates && applied.updates,
                        terms.operations.deletes && applied.deletes};
  }
  if (!feeders.front()->by->origin.empty())
    pair.allowances.emplace_back("rows of origins that the job does not read");
  if (std::ranges::any_of(feeders, [](const feeder* from) { return from->by->where.has_value(); }))
    pair.allowances.emplace_back("source rows that `where` leaves out");
  if (std::ranges::any_of(feeders, [](const feeder* from) {
        return std::ranges::any_of(from->by->filters, &filter::may_refuse);
      }))
    pair.allowances.emplace_back("source rows that the filters leave out");
  if (!feeders.front()->by->layout.part.empty())
    pair.allowances.emplace_back("source rows that have no parent");
  std::set<std::string> coerced;
  for (const feeder* from : feeders)
    for (const coercion change : from->by->coercions)
      coerced.insert(to_string(change));
  allow(pair, "values that the target cannot hold, as `coerce` changes them", coerced);
  if (terms.float_tolerance > 0)
    pair.allowances.push_back(fmt::format("float tolerance: {}", terms.float_tolerance));
  if (!terms.operations.inserts)
    pair.allowances.emplace_back("missing rows, since the job applies no inserts");
  if (!terms.operations.updates)
    pair.allowances.emplace_back("different values, since the job applies no updates");
  if (!terms.operations.deletes)
    pair.allowances.emplace_back("extra rows, since the job applies no deletes");
}

/// Returns whether the feeder has every compared column, spelled as the target does.
bool add_side(table_pair& pair, const feeder& from, const column_map& mapped) {
  const table& source = from.indexed ? *from.indexed : from.definition.value();
  table_pair::side& added = pair.sides.emplace_back(table_pair::side{&from, &source});
  for (const auto& [index, origin] : pair.comparison.columns) {
    if (!mapped.contains(index) ||
        !spell_alike(source.columns[mapped.at(index)], pair.destination().columns[index]))
      return false;
    added.hashed.push_back(mapped.at(index));
  }
  return true;
}

table_pair pair_table(const table& destination, target& link, source_tables& sources) {
  const feeder_list feeders = sources.feeders_of(destination);
  if (feeders.empty())
    refuse(destination, {},
           fmt::format("no source has a table that goes to {}", to_string(destination.name)),
           "list every source, with a user that may read the table; or exclude it with a rule");
  std::vector<column_map> maps;
  for (const feeder& from : feeders | std::views::transform(dereference))
    maps.push_back(map_columns(destination, from));

  table_pair pair{.comparison = {.destination = &destination}, .feeders = feeders};
  choose_columns(pair, feeders, maps);
  choose_leniency(pair, feeders);

  bool hashes = link.reader().can_hash();
  bool has_one_order = destination.layout == nullptr;
  bool has_lobs = std::ranges::any_of(destination.columns, &column::is_lob);
  for (const feeder& from : feeders | std::views::transform(dereference)) {
    hashes = add_side(pair, from, maps[pair.sides.size()]) && hashes && !from.by->where &&
             from.by->filters.empty() && from.by->coercions.empty() &&
             sources.server_of(from).reader().can_hash();
    has_one_order = has_one_order && order_alike(destination, from);
    pair.respells_keys = pair.respells_keys || respells_keys(destination, from);
    has_lobs = has_lobs || std::ranges::any_of(from.definition.value().columns, &column::is_lob);
  }
  table_pair::side& own = pair.sides.emplace_back(table_pair::side{nullptr, &destination});
  for (const auto& [index, origin] : pair.comparison.columns)
    own.hashed.push_back(index);

  if (!has_one_order)
    pair.how = table_pair::method::lookups;
  else if (!hashes)
    pair.how = table_pair::method::rows;
  pair.page_rows = has_lobs ? page_rows_with_lobs : usual_page_rows;
  return pair;
}

} // namespace

std::string_view to_string(table_pair::method how) {
  constexpr std::array<std::string_view, 3> names{"checksums", "rows", "lookups"};
  return names.at(static_cast<std::size_t>(how));
}

table_pair table_matcher::pair(const table& destination) {
  const std::pair kind{static_cast<const void*>(sources_->feeders_of(destination).data()),
                       destination.model};
  table_pair made =
      models_.contains(kind) ? models_.at(kind) : pair_table(destination, *link_, *sources_);
  std::erase_if(made.sides, [&](const table_pair::side& each) {
    return each.from != nullptr && each.from->by->shards && !led_.insert(each.from).second;
  });
  if (destination.model != nullptr)
    models_[kind] = made;

  made.comparison.destination = made.sides.back().definition = &destination;
  if (destination.key() != destination.index()) {
    made.ranged = std::make_shared<const table>(destination.by_index());
    made.sides.back().definition = made.ranged.get();
  }
  made.sides.shrink_to_fit();
  return made;
}

} // namespace penstock
