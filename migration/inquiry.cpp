#include "migration/inquiry.hpp"

#include "connectors/registry.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <utility>

namespace penstock {
namespace {

constexpr std::size_t sample_rows = 100;
/// A key that no likely table has is sought in all, so such keys should share their queries.
constexpr std::size_t pages_at_once_with_shards = 8;

/// Learns which tables are likely to have a shard's rows, if the keys are enough to pay for that.
void sample_sources(inquiry& asked, const keys_by_table& keys) {
  std::size_t unguided = 0;
  for (const auto& [destination, own] : keys)
    if (destination->model != nullptr &&
        asked.sides.sources().feeders().likely(*destination).empty())
      unguided += own.size();

  for (const table_pair& pair : unguided > sample_rows ? asked.pairs : std::span<table_pair>{}) {
    for (const table_pair::side& each : pair.sides) {
      if (each.from == nullptr || !each.from->by->shards)
        continue;
      asked.time.persist([&] {
        std::int64_t rows = 0;
        const key_range first{.last = asked.sides.reader(each).find_key(
                                  *each.definition, {}, std::min(sample_rows, pair.page_rows))};
        std::ignore = asked.sides.read_range(pair, each, first, rows);
      });
    }
  }
}

diagnostic skipped(const feeder& from, std::string what, std::string fix) {
  return {from.by->location, std::move(what),
          fmt::format("table {} is skipped", to_string(from.name)), std::move(fix)};
}

diagnostic explain_stray(const feeder& from, const catalog& tables) {
  const table_name name = tables.destination(*from.by, from.name);
  const std::string route =
      fmt::format("the source's {} goes to {}", to_string(from.name), to_string(name));
  if (from.by->is_spare_copy(from.name))
    return skipped(
        from, fmt::format("the global table {} is not in the copy that is applied", describe(from)),
        "create it there, or give it a rule of its own");
  const auto is_it = [&](const table_schema& each) {
    return tables.names().fold(each.name) == name;
  };
  if (std::ranges::any_of(tables.definitions(), is_it))
    return skipped(from, route + ", whose rows cannot be matched",
                   "give it a primary key or its rule a `key`, or exclude it");
  return skipped(from, route + ", which the target lacks", "create that table, or exclude it");
}

} // namespace

inquiry::inquiry(subject given, pace limits)
    : about{std::move(given)}, time{std::move(limits)},
      sources_{about.plan.sources, about.job_name, *about.tables}, sides{reopen()},
      brake{about.plan, about.address}, is_writable{sides.link().findings().is_writable()} {
  table_matcher matcher{sides.link(), sides.sources()};
  for (const table* destination : about.tables->tables()) {
    try {
      if (covers(destination->name))
        add_pair(matcher.pair(*destination));
    } catch (const failure& refused) {
      problems.push_back(refused.problem());
    }
  }
  for (const feeder* from : sources_.feeders().strays())
    if (covers(about.tables->destination(*from->by, from->name)))
      problems.push_back(explain_stray(*from, *about.tables));
  if (about.only.is_all())
    check_ignored_columns();
  if (!about.plan.streams.empty() && !read_checkpoints().empty())
    feed.emplace(about.plan, *about.tables);
}

both_sides inquiry::reopen() const {
  return {open_target(about.address, about.job_name), sources_,
          [this](const table& destination) { return find_pair(destination.name); },
          about.reads_replicas};
}

const table_pair* inquiry::find_pair(const table_name& name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? nullptr : &pairs[found->second];
}

bool inquiry::has_disjoint_shards() const {
  return std::ranges::all_of(about.tables->rules(),
                             [](const rule& by) { return !by.shards || by.disjoint; });
}

std::vector<mismatch> inquiry::compare_keys(const keys_by_table& keys, search how) {
  // Where two tables may have one key, the stream may have put one's row over the other's.
  if (!has_disjoint_shards())
    how = search::everywhere;
  if (how == search::likely_first)
    sample_sources(*this, keys);

  std::vector<mismatch> found;
  keys_by_table page;
  std::size_t count = 0;
  const auto compare_page = [&] {
    brake.await_calm(time);
    std::ranges::move(time.persist([&] { return sides.compare_keys(page, how); }),
                      std::back_inserter(found));
    brake.pay(static_cast<std::int64_t>(std::exchange(count, 0)), time);
    page.clear();
  };
  for (const auto& [destination, own] : keys) {
    const std::size_t page_rows = find_pair(destination->name)->page_rows *
                                  (destination->model == nullptr ? 1 : pages_at_once_with_shards);
    for (const row_key& key : own) {
      page[destination].push_back(key);
      if (++count >= page_rows)
        compare_page();
    }
  }
  if (count > 0)
    compare_page();
  return found;
}

std::int64_t inquiry::basis() const {
  std::string text = shadow_codec{*about.tables}.routing();
  for (const table_pair& pair : pairs)
    text += fmt::format("{}\n", fmt::join(pair.allowances, "\n"));
  return static_cast<std::int64_t>(XXH3_64bits(text.data(), text.size()) | 1U);
}

checkpoint_map inquiry::read_checkpoints() {
  return time.persist([&] {
    return sides.link().is_prepared() ? sides.link().store().read_checkpoints() : checkpoint_map{};
  });
}

mark_map inquiry::read_marks() {
  return time.persist([&] { return sides.link().findings().read_marks(); });
}

void inquiry::advance_marks(const mark_map& seen, const mark_map& reached) {
  if (is_writable && about.only.is_all() && !has_errors(problems) && !reached.empty())
    time.persist([&] { sides.link().findings().advance_marks(seen, reached); });
}

void inquiry::add_pair(table_pair pair) {
  const table& destination = pair.destination();
  for (const table_pair::side& each : std::span{pair.sides}.first(pair.sides.size() - 1)) {
    const feeder& from = *each.from;
    const table_name& name = each.definition->name;
    if (about.plan.sources[from.server].is_at(about.address) &&
        (from.by->shards ? about.tables->find_table(name) != nullptr : name == destination.name))
      throw failure{skipped(from, "the source and the target are the same table",
                            "correct a `url`, or the rule's `to`")};
    if (!from.has_index)
      problems.push_back(
          {.where = from.by->location,
           .what = fmt::format("the source's {} has no unique index on the key of {}",
                               to_string(from.name), to_string(destination.name)),
           .effect = "unless another index starts with that key, each chunk reads the whole table",
           .level = severity::warning});
  }
  places_[destination.name] = pairs.size();
  pairs.push_back(std::move(pair));
}

void inquiry::check_ignored_columns() {
  for (const rule& by : about.tables->rules()) {
    for (const std::string& name :
         by.exclude ? std::span<const std::string>{} : std::span{by.ignore}) {
      const auto has_it = [&](const table_schema& each) {
        return about.tables->names().reaches(by, each.name) && each.find_column(name);
      };
      if (std::ranges::none_of(about.tables->definitions(), has_it))
        problems.push_back(
            {.where = by.location,
             .what = fmt::format("`ignore` has {}, which no table of the rule has", name),
             .effect = "nothing is ignored for it",
             .fix = "give the column's name in the target",
             .level = severity::warning});
    }
  }
}

} // namespace penstock
