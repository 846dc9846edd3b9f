#include "core/router.hpp"

#include "core/affinity.hpp"
#include "core/canonical.hpp"
#include "core/gatekeeper.hpp"
#include "core/placement.hpp"
#include "core/table_learning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

/// The target lacks this one.
class unknown_column : public unfit_target {
public:
  unknown_column(const catalog::route& path, std::string_view target_name)
      : unfit_target{{.what = fmt::format("table {} has no column {}",
                                          to_string(path.destination->name), target_name),
                      .fix = fmt::format("add the column with the source's type and default, or "
                                         "list it under `drop` or `rename` at {}",
                                         path.by->location)}},
        name{target_name} {}

  std::string name;
};

std::optional<std::size_t> map_column(const catalog::route& path,
                                      std::optional<std::string_view> target_name) {
  if (!target_name)
    return std::nullopt;
  const auto column = path.destination->find_column(*target_name);
  if (!column)
    throw unknown_column{path, *target_name};
  return path.destination->columns[*column].generated ? std::nullopt : column;
}

/// Whether the message itself shows that the column had contents before.
bool had_contents(const event& given, std::string_view name) {
  const auto old = std::ranges::find(given.before, name, &field::name);
  return old != given.before.end() && old->form != field::shape::null && !old->text.empty();
}

/// For a column that the message has empty. Sets `is_doubtful` if the source is to be asked.
bool may_be_unchanged(lob_policy policy, const event& given, std::string_view name,
                      bool& is_doubtful) {
  if (policy == lob_policy::write || !given.updates || had_contents(given, name))
    return false;
  if (policy == lob_policy::stop)
    bad_message(fmt::format("the update has {} empty, which may mean unchanged", name),
                R"(set `empty_lobs` to "reread" or "keep", or copy the row by hand)");
  is_doubtful = is_doubtful || policy == lob_policy::reread;
  return true;
}

/// A removal needs no other value.
row key_only(const table& destination, std::span<const value> cells) {
  std::vector<value> kept(cells.size());
  for (const key_part& part : destination.key().parts)
    kept[part.column] = cells[part.column];
  return row{kept};
}

void require_key(const table& destination, std::span<const value> cells) {
  for (const key_part& part : destination.key().parts) {
    if (!cells[part.column].is_present())
      bad_message(fmt::format("the row has no value for {}, a key column of {}",
                              destination.columns[part.column].name, to_string(destination.name)),
                  "have the producer send full row images, or correct `key` and `rename`");
  }
}

} // namespace

bool router::wants(const event& given) {
  const source_table& source = look_up(given);
  const auto& path = source.path;
  if (!path)
    return source.undefined.has_value();
  const operation_set& wanted = path->by->operations;
  if (given.action == event::kind::remove)
    return wanted.deletes;
  return given.updates ? wanted.updates : wanted.inserts;
}

void router::route(const event& given, decoder& format, std::vector<routed>& changes) {
  source_table& source = look_up(given);
  if (std::max(given.before.size(), given.after.size()) > max_columns)
    bad_message(fmt::format("the row has more than {} columns", max_columns),
                "check which producer wrote the message");
  if (source.undefined)
    learn_table(*catalog_, *source.undefined->first, source.undefined->second, given, format);
  if (given.knows_only_old_key && !catalog_->has_sources()) // With them, the preflight has looked.
    require_placed_by_key(*source.path.value().by, *source.path.value().destination);
  placer& places = source.places.value();
  const table* to = places.find_table(given, placer::image::after, format);
  const bool may_move =
      (given.updates || !given.before.empty()) && given.action != event::kind::remove;
  const table* from = may_move ? places.find_table(given, placer::image::before, format) : to;
  if (from != to && from != nullptr)
    convert_learning(source, *from, passage::leaves, given, format, changes);
  if (to != nullptr)
    convert_learning(source, *to, from == to ? passage::stays : passage::arrives, given, format,
                     changes);
}

void router::convert_learning(source_table& source, const table& destination, passage way,
                              const event& given, decoder& format, std::vector<routed>& changes) {
  try {
    convert(mapping_for(source, destination), destination, way, given, format, changes);
  } catch (const unknown_column& lacking) {
    if (catalog_->names().is_schemaless)
      learn_columns(*catalog_, *source.path.value().by, destination, given, format,
                    {&lacking.name, 1});
    throw;
  }
}

router::row_buckets router::find_buckets(const event& given, decoder& format) {
  source_table& source = look_up(given);
  placer& places = source.places.value();
  return {&source.path.value().by->sync.value(),
          places.find_bucket(given, placer::image::before, format),
          places.find_bucket(given, placer::image::after, format)};
}

void router::convert(mapping& source, const table& destination, passage way, const event& given,
                     decoder& format, std::vector<routed>& changes) {
  if (!source.has_checked_key)
    check_source_key(source, format);
  if (given.action == event::kind::put && !std::exchange(source.has_checked_names, true))
    check_listed_columns(*source.path.by, given);
  omissions left_out = read_after(source, given, format);
  read_before(source, given, format);
  if (way != passage::arrives) // A child may have had no parent.
    require_key(destination, before_.cells);

  const bool removal = given.action == event::kind::remove;
  bool moved = false;
  bool has_new_index = false; // A new parent alone does not change the partition.
  for (const key_part& part : destination.key().parts) {
    value& cell = after_.cells[part.column];
    if (!cell.is_known()) // A minimal image has an unchanged key in `before` alone.
      cell = before_.cells[part.column];
    const bool differs = cell != before_.cells[part.column];
    moved = moved || differs;
    has_new_index = has_new_index || (differs && destination.index().has_column(part.column));
  }
  const auto add = [&](edit wanted, const unique_hints& released, const unique_hints& taken,
                       bool needs_recheck) {
    row_key key{destination.key(), wanted.image};
    changes.push_back({&destination,
                       {.key = std::move(key),
                        .wanted = std::move(wanted),
                        .released = released,
                        .taken = taken,
                        .needs_recheck = needs_recheck}});
  };

  const unique_hints released =
      given.before.empty() ? unique_hints{} : hint_unique_values(destination, before_.cells);
  const auto remove_old = [&](bool needs_recheck) {
    add({.image = key_only(destination, before_.cells), .removes = true}, released, {},
        needs_recheck || source.path.shares_keys);
  };
  if (source.filters && !removal && way != passage::leaves)
    read_filtered(source, given, format, left_out);
  if (removal || left_out.is_refused) {
    const bool was_there =
        removal || (given.updates && way == passage::stays && source.path.by->operations.deletes);
    if (was_there &&
        (!source.filters || source.filters->may_have_passed(given, format, destination)))
      remove_old(has_new_index && leaves_doubt(source));
    return;
  }
  if (way != passage::leaves)
    require_key(destination, after_.cells);
  edit written{.image = row{after_.cells},
               .removes = moved, // Whatever a replay finds under the new key is another row.
               .writes = true,
               .complete = given.action == event::kind::put && !left_out.any,
               .fault = left_out.fault};
  // The recheck's record keeps the values that a partial image does not carry over.
  if ((way == passage::leaves || (way == passage::stays && moved)) &&
      source.path.by->operations.deletes)
    remove_old((has_new_index && leaves_doubt(source)) ||
               (!written.complete && !written.fault &&
                (!source.filters || way != passage::leaves) &&
                destination.lacks_values(written.image)));
  if (way == passage::leaves)
    return;
  add(std::move(written), released, hint_unique_values(destination, after_.cells),
      left_out.may_have_changed || given.action == event::kind::key_only ||
          (source.path.shares_keys && may_change_partition(source, given, format)));
}

router::source_table& router::look_up(const event& given) {
  name_.assign(given.database).append(1, '\0').append(given.table);
  if (const auto known = sources_.find(name_); known != sources_.end())
    return known->second;

  if (std::max(given.database.size(), given.table.size()) > max_name_bytes)
    bad_message(fmt::format("the table's name is longer than {} bytes", max_name_bytes),
                "check which producer wrote the message");
  const table_name name{.database = std::string{given.database},
                        .table = std::string{given.table},
                        .source = source_name_};
  if (auto undefined = catalog_->find_undefined(name))
    return sources_
        .emplace(name_,
                 source_table{.undefined = {{catalog_->rule_for(name), std::move(*undefined)}}})
        .first->second;
  source_table source{.path = catalog_->find_route(name)};
  if (const auto& path = source.path) {
    source.places.emplace(*catalog_, name, *path, shards_[{path->by, path->by->destination(name)}]);
  } else if (const auto helper = catalog_->as_helper(name)) {
    notices_.push_back(fmt::format("{} is taken for part of an online schema change of {}; its "
                                   "changes are filtered",
                                   to_string(name), to_string(helper->base)));
  } else if (name.database != own_database && best_rule(catalog_->rules(), name) == nullptr) {
    notices_.push_back(
        fmt::format("no rule matches {}; its changes are filtered", to_string(name)));
  }
  return sources_.emplace(name_, std::move(source)).first->second;
}

router::mapping& router::mapping_for(source_table& source, const table& destination) {
  const auto [found, is_new] = source.mappings.try_emplace(destination.model);
  mapping& fit = found->second;
  if (!is_new)
    return fit;
  fit.path = source.path.value();
  fit.path.destination = &destination;
  if (!fit.path.by->filters.empty())
    fit.filters.emplace(*fit.path.by);
  fit.keyed.resize(destination.columns.size());
  for (const key_part& part : destination.key().parts)
    fit.keyed[part.column] = true;
  for (const unique_key& index : destination.unique_keys)
    for (const key_part& part : index.parts)
      fit.keyed[part.column] = true;
  for (const column& slot : destination.columns) {
    std::string scratch;
    if (const auto mark = fit.path.by->origin_value(slot.name, source.places.value().source()))
      fit.origins.emplace_back(fit.empty_lobs.size(),
                               canonical(slot, value{*mark}, scratch).bytes());
    fit.empty_lobs.push_back(fit.path.by->policy_for(slot).value_or(lob_policy::write));
  }
  return fit;
}

const router::column_entry& router::entry_for(mapping& source, std::string_view name) {
  auto known = source.columns.find(name);
  if (known == source.columns.end())
    known =
        source.columns.emplace(name, map_column(source.path, source.path.by->target_column(name)))
            .first;
  return *known;
}

std::optional<std::size_t> router::column_for(mapping& source, const field& sent) {
  source.by_ordinal.resize(std::max(source.by_ordinal.size(), sent.ordinal + 1));
  const column_entry*& known = source.by_ordinal[sent.ordinal];
  if (known == nullptr || known->first != sent.name)
    known = &entry_for(source, sent.name);
  return known->second;
}

/// The producer chose the partition by the source's key. Under any other, one row of the target can
/// have changes on two partitions.
void router::check_source_key(mapping& source, const decoder& format) const {
  catalog::route& path = source.path;
  if (catalog_->spread() == partitioning::by_key && !path.by->disjoint) {
    for (const std::string_view name : format.source_key()) {
      const auto index = entry_for(source, name).second;
      if (index && path.destination->key().has_column(*index))
        continue;
      path.shares_keys = true;
      if (!catalog_->has_sources() || !path.by->operations.deletes)
        bad_message(
            fmt::format("the source's primary key has column {}, which the key of {} lacks, "
                        "so a row's changes may come in no known order",
                        name, to_string(path.destination->name)),
            fmt::format(
                "give the table the source's key, or add [sources]; or, if no key is ever used by "
                "two source rows, set `disjoint = true` at {}",
                path.by->location));
    }
  }
  source.has_checked_key = true;
}

/// A mistyped name under `drop` would let the column through.
void router::check_listed_columns(const rule& by, const event& whole) {
  const auto check = [&](const std::string& listed) {
    const auto is_it = [&](std::string_view name) { return equal_ignoring_case(name, listed); };
    if (std::ranges::none_of(whole.after,
                             [&](const field& sent) {
                               return is_it(follow(by.filters, sent.name).name.value_or(""));
                             }) &&
        std::ranges::none_of(products_of(by.filters), is_it, &column::name))
      notices_.push_back(
          fmt::format("{}.{} has no column {}, which the rule at {} drops or renames",
                      whole.database, whole.table, listed, by.location));
  };

  std::ranges::for_each(by.drop, check);
  std::ranges::for_each(std::views::keys(by.rename), check);
}

router::omissions router::read_after(mapping& source, const event& given, decoder& format) {
  const table& destination = *source.path.destination;
  after_.cells.assign(destination.columns.size(), {});
  after_.scratch.resize(std::max(after_.scratch.size(), destination.columns.size()));
  for (const auto& [index, mark] : source.origins)
    after_.cells[index] = value{mark};
  omissions left_out;
  for (const field& sent : given.after) {
    const auto index = column_for(source, sent);
    // The filters give the rest.
    if (!index || (source.filters && !destination.key().has_column(*index)))
      continue;
    take_value(source, *index,
               format.read(sent, destination.columns[*index], after_.scratch[*index]), sent.name,
               given, left_out);
  }
  return left_out;
}

void router::take_value(mapping& source, std::size_t index, value cell, std::string_view name,
                        const event& given, omissions& left_out) {
  const column& target = source.path.destination->columns[index];
  if (after_.cells[index].is_known())
    bad_message(fmt::format("two columns of the message go to {}", target.name),
                "correct `rename` or `origin`, or list one of them under `drop`");
  if (!source.filters && cell.is_known() && cell.bytes().empty() &&
      may_be_unchanged(source.empty_lobs[index], given, name, left_out.may_have_changed))
    cell = {};
  after_.cells[index] = canonical(target, cell, after_.scratch[index]);
  if (const coercion_set& allowed = source.path.by->coercions;
      !allowed.empty() && !source.path.destination->key().has_column(index))
    after_.cells[index] = coerce(allowed, target, after_.cells[index], after_.scratch[index]);
  left_out.any = left_out.any || !cell.is_known();
}

/// Requires the key read. A fault leaves only that, so that no value passes a mask.
void router::read_filtered(mapping& source, const event& given, decoder& format,
                           omissions& left_out) {
  const table& destination = *source.path.destination;
  // No filter may take a producer's blank for a value.
  std::vector<field> sent{given.after.begin(), given.after.end()};
  event shown = given;
  if (std::erase_if(sent, [&](const field& each) {
        const auto index = column_for(source, each);
        return index && (each.form == field::shape::null || each.text.empty()) &&
               may_be_unchanged(source.empty_lobs[*index], given, each.name,
                                left_out.may_have_changed);
      }) > 0) {
    shown.action = event::kind::patch;
    shown.after = sent;
    left_out.any = true;
  }
  try {
    const draft_row* result = source.filters.value().apply(shown, format, destination, watch_);
    left_out.is_refused = result == nullptr;
    for (const draft_row::cell& each :
         result == nullptr ? std::span<const draft_row::cell>{} : std::span{result->cells}) {
      const auto index = map_column(source.path, source.path.by->final_column(each.name));
      std::string scratch;
      if (index && !destination.key().has_column(*index))
        take_value(source, *index, each.get(), each.name, given, left_out);
      else if (index && each.is_known &&
               canonical(destination.columns[*index], each.get(), scratch) != after_.cells[*index])
        throw filter_fault{
            fmt::format("a filter changes {}, which is in the row's key", each.name)};
    }
  } catch (const filter_fault& fault) {
    for (std::size_t index = 0; index < after_.cells.size(); ++index)
      if (!destination.key().has_column(index))
        after_.cells[index] = {};
    left_out = {.any = true, .fault = std::make_shared<const std::string>(fault.what())};
  }
}

/// Only keys matter in the old image.
void router::read_before(mapping& source, const event& given, decoder& format) {
  const table& destination = *source.path.destination;
  before_.cells = after_.cells;
  before_.scratch.resize(after_.scratch.size());
  for (const field& sent : given.before) {
    // The old image teaches a schemaless target nothing.
    if (destination.layout && !source.columns.contains(sent.name) &&
        !destination.find_column(source.path.by->target_column(sent.name).value_or("")))
      continue;
    const auto index = column_for(source, sent);
    if (!index || !source.keyed[*index])
      continue;
    const column& target = destination.columns[*index];
    std::string& scratch = before_.scratch[*index];
    before_.cells[*index] = canonical(target, format.read(sent, target, scratch), scratch);
  }
}

/// Whether the update may have changed the source's key, and so have come on another partition than
/// the row's earlier changes.
bool router::may_change_partition(mapping& source, const event& given, const decoder& format) {
  const std::vector<std::string_view> named = format.source_key();
  return std::ranges::any_of(given.before, [&](const field& old) {
    const auto now = std::ranges::find(given.after, old.name, &field::name);
    if (now == given.after.end() || now->text == old.text)
      return false;
    if (!named.empty())
      return std::ranges::count(named, old.name) > 0;
    const auto index = column_for(source, old);
    return !index || source.keyed[*index];
  });
}

/// Whether the old key's other changes may be on another partition.
bool router::leaves_doubt(mapping& source) {
  const catalog::route& path = source.path;
  if (catalog_->spread() != partitioning::by_key || path.by->disjoint)
    return false;
  if (!catalog_->has_sources() && !std::exchange(source.has_moved_keys, true))
    notices_.push_back(fmt::format(
        "a row of {} changed its key in one message, and the old key's other changes may be on "
        "another partition; such keys stay held for a recheck until the job has [sources]",
        to_string(path.destination->name)));
  return true;
}

} // namespace penstock
