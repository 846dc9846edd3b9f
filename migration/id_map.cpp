#include "migration/id_map.hpp"

#include "core/identity.hpp"
#include "core/text.hpp"
#include "migration/bound_layout.hpp"
#include "migration/child_tables.hpp"
#include "migration/table_pages.hpp"
#include "migration/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

bool counts_up(const column& slot) {
  return slot.auto_increment;
}

/// Maps the rows of one source table.
class id_mapper {
public:
  id_mapper(const layout& on, bound_layout& bound, const source_table& from, const feeder& by,
            const table& narrowed, const std::function<void(const id_pair&)>& visit)
      : on_{&on}, bound_{&bound}, from_{&from}, by_{&by}, narrowed_{&narrowed}, visit_{&visit},
        id_{narrowed.find_column(find_dropped_id(from)->name).value()} {}

  void map(std::span<const row> page) {
    std::map<const table*, std::vector<std::pair<row_key, const row*>>> by_destination;
    for (const row& stored : page) {
      rows_by_table found;
      try {
        bound_->sources->route(*by_, {&stored, 1}, found, narrowed_);
      } catch (const unfit_target&) {
        throw;
      } catch (const failure&) {
        (*visit_)({.from = from_, .old_id = old_id(stored)});
      }
      for (const auto& [destination, rows] : found)
        if (on_->covers(destination->name))
          by_destination[destination].emplace_back(rows.begin()->first, &stored);
    }
    for (const auto& [destination, rows] : by_destination)
      look_up(*destination, rows);
  }

private:
  [[nodiscard]] named_value old_id(const row& stored) const {
    return {narrowed_->columns[id_].name, std::string{stored[id_].bytes()}};
  }

  void look_up(const table& whole, std::span<const std::pair<row_key, const row*>> rows) {
    const table in = narrow(whole, whole.key(), counts_up);
    const auto id =
        static_cast<std::size_t>(std::ranges::find_if(in.columns, counts_up) - in.columns.begin());
    std::vector<row_key> keys;
    for (const row_key& key : std::views::keys(rows))
      if (respell(key, in)) // No stored row has one that does not fit.
        keys.push_back(key);
    std::map<row_key, std::string> ids;
    for (const row& found : on_->time.persist([&] { return on_->link.read_rows(in, keys); }))
      ids.emplace(row_key{in.key(), found}, found[id].bytes());

    const std::vector<std::string> names = in.key_columns();
    for (const auto& [key, stored] : rows) {
      id_pair pair{from_, &whole.name, old_id(*stored)};
      for (const value part : key.parts())
        pair.key.push_back({names.at(pair.key.size()), std::string{part.bytes()}});
      if (const auto found = ids.find(key); found != ids.end())
        pair.new_id = {in.columns.at(id).name, found->second};
      (*visit_)(pair);
    }
  }

  const layout* on_;
  bound_layout* bound_;
  const source_table* from_;
  const feeder* by_;
  const table* narrowed_;
  const std::function<void(const id_pair&)>* visit_;
  std::size_t id_;
};

std::optional<diagnostic> check_destination(const layout& on, const rule& by,
                                            const table_name& name) {
  const table_schema* found = on.find(name);
  if (found == nullptr || std::ranges::none_of(found->columns, counts_up))
    return diagnostic{by.location,
                      fmt::format("table {} {}", on.describe(name),
                                  found == nullptr ? "does not exist" : "generates no ids"),
                      "no id was mapped",
                      "run `penstock schema create` and `copy` first, or leave it out of --tables"};
  try {
    std::ignore = identify(std::array{&by}, *found);
  } catch (const failure& refused) {
    return refused.problem();
  }
  return std::nullopt;
}

} // namespace

bool gets_new_ids(const source_table& from) {
  return !from.by->key.empty() && find_dropped_id(from) != nullptr;
}

std::vector<diagnostic> check_id_map(const layout& on) {
  std::vector<diagnostic> problems;
  for (const family& kin : on.families) {
    const auto from = std::ranges::find_if(kin.members, gets_new_ids);
    if (from == kin.members.end())
      continue;
    for (const table_name& name : kin.destinations) {
      if (auto problem = check_destination(on, *from->by, name)) {
        problems.push_back(std::move(*problem));
        break; // One is enough for a rule.
      }
    }
  }
  return problems;
}

void map_ids(const job& plan, layout& on, verify_gauge& gauge,
             const std::function<void(const id_pair&)>& visit) {
  bound_layout bound{plan, on};
  for (const family& kin : on.families) {
    for (const source_table& from : kin.members | std::views::filter(gets_new_ids)) {
      const auto is_wanted = [&](const column& slot) {
        const std::string_view name = from.by->target_column(slot.name).value_or("");
        return slot.name == find_dropped_id(from)->name ||
               std::ranges::any_of(from.by->key, [&](const std::string& keyed) {
                 return equal_ignoring_case(keyed, name);
               });
      };
      const feeder* by = bound.find_feeder(kin, from);
      const auto narrowed = by == nullptr ? std::nullopt : narrow(*by, *from.definition, is_wanted);
      if (!narrowed)
        throw failure{{from.by->location,
                       fmt::format("the rows of {} cannot be matched", describe(from)),
                       "the map is not complete", "`penstock check` and `audit` say why"}};
      id_mapper mapper{on, bound, from, *by, *narrowed, visit};
      table_pages pages{bound.sources->server_of(*by), *narrowed,
                        find_sound_key(*from.definition) != nullptr};
      bound.read(std::move(pages), [&](std::span<const row> page) {
        mapper.map(page);
        gauge.rows_done += std::ssize(page);
      });
    }
  }
}

} // namespace penstock
