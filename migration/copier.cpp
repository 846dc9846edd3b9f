#include "migration/copier.hpp"

#include "connectors/tokens.hpp"
#include "core/fencing.hpp"
#include "core/text.hpp"
#include "migration/replica_wait.hpp"
#include "migration/scan_crew.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

constexpr std::chrono::seconds saving_interval{1};
constexpr std::size_t held_page_rows = 500;
constexpr std::size_t chunk_bytes = std::size_t{4} << 20U;
constexpr const char* sweep_label = "copy";

/// Roughly, as the table declares it.
std::size_t widest_row(const table& of) {
  constexpr std::size_t least_column_bytes = 32;
  std::size_t bytes = 0;
  for (const column& slot : of.columns)
    bytes += slot.is_lob ? chunk_bytes
                         : std::max(slot.holds_number() ? 0 : slot.width, least_column_bytes);
  return bytes;
}

/// Each side is read by itself, and the target's only to remove rows.
inquiry& arrange(inquiry& asked, bool replaces) {
  for (table_pair& pair : asked.pairs) {
    pair.how = table_pair::method::lookups;
    pair.page_rows = std::max(pair.page_rows, chunk_bytes / widest_row(pair.destination()));
    if (!replaces || !pair.comparison.operations.deletes)
      pair.sides.pop_back();
  }
  return asked;
}

bool may_share_keys(feeder_list feeders) {
  std::set<std::vector<std::optional<std::string>>> origins;
  return !std::ranges::all_of(
      feeders, [&](const feeder* from) { return origins.insert(from->origins).second; });
}

} // namespace

copier::copier(inquiry& asked, verify_journal& journal, bool replaces)
    : asked_{&arrange(asked, replaces)}, journal_{&journal}, replaces_{replaces}, progress_{asked} {
  for (const table_pair& pair : asked.pairs)
    if (may_share_keys(pair.feeders))
      contested_.insert(&pair.destination());
}

void copier::plan(bool may_resume) {
  if (auto earlier = may_resume ? recall() : std::nullopt) {
    progress_ = std::move(*earlier);
    has_resumed_ = true;
    was_finished_ = progress_.table == asked_->pairs.size();
    return;
  }
  journal_->save_progress(std::nullopt);
  for (const table_pair& pair : asked_->pairs)
    if (!replaces_ && has_rows(pair))
      throw failure{{.where = asked_->about.address.location,
                     .what = fmt::format("table {} has rows", to_string(pair.destination().name)),
                     .effect = "nothing was copied",
                     .fix = "add --replace to overwrite them and remove those that the source "
                            "lacks; or leave the table out with --tables"}};
  journal_->save_progress(progress_.encode(*asked_));
}

bool copier::has_rows(const table_pair& pair) {
  return asked_->time.persist([&] {
    table_reader& reader = asked_->sides.link().reader();
    if (const auto cursor = reader.list_keys(pair.destination()))
      return !cursor->next(held_page_rows).empty();
    return reader.find_key(pair.destination().by_index(), {}, 1).has_value();
  });
}

std::optional<scan_progress> copier::recall() {
  const auto stored = journal_->progress();
  std::optional<scan_progress> earlier;
  try {
    if (stored)
      earlier.emplace(*asked_, *stored);
  } catch (const failure&) {
    spdlog::info(
        "the last copy was of other tables, rules, servers or options, so this one starts afresh");
  }
  if (!earlier || (replaces_ && earlier->table == asked_->pairs.size()))
    return std::nullopt;
  for (std::size_t index = 0; index < asked_->pairs.size(); ++index) {
    if (earlier->rows[index].source > 0 && !has_rows(asked_->pairs[index])) {
      spdlog::info("table {} has been emptied since the last copy, so this one starts afresh",
                   printable(to_string(asked_->pairs[index].destination().name)));
      return std::nullopt;
    }
  }
  return earlier;
}

void copier::run(const std::optional<extent_map>& partitions, verify_gauge& gauge) {
  is_careful_ = !partitions;
  if (partitions)
    claim_all(*partitions);
  await_replicas(asked_->about.plan,
                 asked_->time); // Only now: a node may just have moved the checkpoints.
  survey_tables(*asked_, gauge);

  scan_crew crew{*asked_, progress_, gauge.rows_done, [this](both_sides& sides, const chunk& part) {
                   return part.pair->sides[part.lead].from == nullptr ? sweep(sides, part)
                                                                      : load(sides, part);
                 }};
  progress_.skip_idle(asked_->pairs);
  for (auto saved_at = pace::clock::now(); progress_.table < asked_->pairs.size();) {
    for (const auto& [part, seen] : crew.collect()) {
      progress_.count(*asked_, seen);
      progress_.pass(part);
      progress_.skip_idle(asked_->pairs);
    }
    if (pace::clock::now() >= saved_at + saving_interval) {
      journal_->save_progress(progress_.encode(*asked_));
      saved_at = pace::clock::now();
    }
    asked_->time.check();
  }
  asked_->time.persist([&] { settle_held_rows(); });
  journal_->save_progress(progress_.encode(*asked_));
}

void copier::claim_all(const extent_map& partitions) {
  std::vector<claim_ptr> claims;
  for (const partition_id& partition : std::views::keys(partitions))
    claims.push_back(std::make_shared<const claim>(claim{partition, draw_token()}));
  std::ignore =
      asked_->time.persist([&] { return take_claims(asked_->sides.link().store(), claims); });
  claims_ = {claims.begin(), claims.end()};
}

// Chunks are read at different times, so two rows may collide that the source never had together.
void copier::settle_held_rows() {
  job_store& store = asked_->sides.link().store();
  row_writer& rows = asked_->sides.link().rows();
  any_source source{asked_->sides.sources()};
  const auto only = replaces_ ? std::nullopt : std::optional{hold_reason::conflict};
  for (const auto& [name, count] : store.count_held()) {
    const table_pair* pair = asked_->find_pair(name);
    if (pair == nullptr)
      continue;
    const table& destination = pair->destination();

    for (auto page = store.list_held(destination, only, {}, held_page_rows); !page.empty();
         page = store.list_held(destination, only, page.back().key, held_page_rows)) {
      std::vector<doubt> doubts;
      for (const held_row& record : page)
        for (const row_key& key : {record.key, record.cause.blocker.value_or(record.key)})
          if (std::ranges::any_of(pair->feeders,
                                  [&](const feeder* from) { return from->is_origin_of(key); }))
            doubts.push_back({&destination, key});
      asked_->time.check();
      std::ignore = rows.repair(source, destination, doubts, nullptr);
    }
  }
  while (rows.retry(*asked_->about.tables, {}).released > 0)
    asked_->time.check();
}

sighting copier::load(both_sides& sides, const chunk& part) {
  const table_pair::side& lead = part.pair->sides[part.lead];
  sighting seen;
  rows_by_table rows = sides.read_range(*part.pair, lead, part.keys, seen.rows_read);
  load_terms terms{claims_, "copy of " + describe(*lead.from)};
  for (const auto& [destination, own] : rows) {
    seen.rows[destination].source = std::ssize(own);
    terms.may_collide = terms.may_collide || contested_.contains(destination);
  }

  std::optional<table_turns::turn> turn;
  if (terms.may_collide)
    turn.emplace(turns_, *lead.from, rows);
  if (auto rest = is_careful_ ? std::nullopt : sides.link().rows().load(rows, terms))
    rows = std::move(*rest);
  else if (!is_careful_.exchange(true))
    spdlog::info("a node or a cut-over has started, so each chunk is now checked against the "
                 "source as it is written");

  any_source source{sides.sources()};
  for (const auto& [destination, own] : rows)
    reload_rows(sides.link().rows(), source, *destination, own, terms.label);
  return seen;
}

sighting copier::sweep(both_sides& sides, const chunk& part) {
  const table& destination = part.pair->destination();
  const sighting compared = examine(sides, part);
  std::vector<row_key> keys;
  for (const mismatch& each : compared.mismatches)
    if (each.kind == verdict::extra || each.kind == verdict::misplaced)
      keys.push_back(each.key);

  any_source source{sides.sources()};
  reload_rows(sides.link().rows(), source, destination, sides.read_target(destination, keys),
              sweep_label);
  return {{{&destination, {.target = std::ssize(keys)}}}, compared.rows_read};
}

} // namespace penstock
