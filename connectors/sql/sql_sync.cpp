#include "connectors/sql/sql_sync.hpp"

#include "connectors/sql/own_rows.hpp"
#include "connectors/tokens.hpp"
#include "core/text.hpp"
#include "core/transaction.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <tuple>

namespace penstock {
namespace {

using nlohmann::json;

/// The producer hashes them. With so many, a partition is missed once in millions of times, and
/// then the wait for it fails.
constexpr std::size_t markers_per_partition = 16;
constexpr std::size_t fewest_markers = 64;

enum marker_column : std::uint8_t { marker_record_at = 5 };
enum gate_column : std::uint8_t {
  topic_at = 2,
  number_at,
  since_at,
  coloured_at,
  strays_at,
  gate_record_at
};
enum trail_column : std::uint8_t { sequence_at = 1, step_at, time_at, trail_record_at };

row row_of(std::initializer_list<std::string> texts) {
  return row{std::vector<value>(texts.begin(), texts.end())};
}

std::string encode_entry(const move_entry& entry) {
  return json{{"to", to_string(entry.to)},
              {"buckets", json::parse(encode({entry.sequence, entry.moved, entry.moving}))},
              {"forced", entry.is_forced},
              {"note", entry.note},
              {"by", entry.by}}
      .dump(-1, ' ', false, json::error_handler_t::replace);
}

move_entry decode_entry(const row& stored) {
  try {
    const json record = json::parse(stored[trail_record_at].bytes());
    const ownership buckets = decode_ownership(record.at("buckets").dump());
    return {.sequence = number_in(stored[sequence_at]),
            .step = parse_move_step(stored[step_at].bytes()).value(),
            .to = record.at("to") == to_string(sync_side::old_side) ? sync_side::old_side
                                                                    : sync_side::new_side,
            .moving = buckets.paused,
            .moved = buckets.moved,
            .is_forced = record.at("forced"),
            .note = record.at("note"),
            .by = record.at("by"),
            .at = std::chrono::milliseconds{number_in(stored[time_at])}};
  } catch (const std::exception&) {
    throw failure{
        {.where = "_penstock.cutovers",
         .what = fmt::format("entry {} is not as Penstock wrote it", stored[sequence_at].bytes()),
         .effect = "no bucket moves",
         .fix = "restore that row from a backup"}};
  }
}

} // namespace

sql_sync::sql_sync(engine& server, const own_tables& own, sync_role role,
                   std::function<bool()> are_there)
    : server_{&server}, own_{&own}, role_{std::move(role)}, are_there_{std::move(are_there)},
      rows_{server.session(), server.speech()}, colour_slot_{-draw_token()} {}

std::optional<std::int64_t> sql_sync::publish(const std::optional<ownership>& state,
                                              const bucket_set& buckets, std::size_t partitions,
                                              deadline until) {
  connection& session = server_->session();
  const std::int64_t nonce = draw_token();
  try {
    session.begin({});
    const ownership last = fetch_state(lock_mode::exclusive);
    const ownership& next = state ? *state : last;
    if (next.epoch < last.epoch) {
      session.rollback();
      return std::nullopt;
    }
    // This waits for the writers that have locked their bucket, so the markers follow their rows.
    write_owners(next, buckets, until);
    const std::string record = encode(next);
    std::vector<row> markers;
    while (markers.size() < std::max(fewest_markers, markers_per_partition * partitions))
      markers.push_back(marker_row(std::ssize(markers), next.epoch, nonce, record));
    rows_.write(own_->markers, markers);
    session.commit();
  } catch (...) {
    session.rollback();
    throw;
  }
  return nonce;
}

std::vector<move_entry> sql_sync::read_trail() {
  std::vector<move_entry> trail;
  for (const row& stored : rows_of(own_->cutovers, role_.pair))
    trail.push_back(decode_entry(stored));
  std::ranges::sort(trail, {}, &move_entry::sequence);
  return trail;
}

bool sql_sync::append(const move_entry& entry) {
  const table& own = own_->cutovers;
  const row now = server_->session().run({std::string{server_->speech().clock()}}).at(0);
  const row image =
      row_of({role_.pair, std::to_string(entry.sequence), std::string{to_string(entry.step)},
              std::string{now[0].bytes()}, encode_entry(entry)});
  if (insert(own, image))
    return true;
  // It may be this very entry, whose answer was lost.
  const row stored = rows_.read(own, std::array{row_key{own.key(), image}}, lock_mode::none).at(0);
  return stored[step_at] == image[step_at] && stored[trail_record_at] == image[trail_record_at];
}

void sql_sync::seed() {
  const row first = marker_row(0, 0, 0, encode({}));
  if (rows_.read(own_->markers, std::array{row_key{own_->markers.key(), first}}, lock_mode::none)
          .empty())
    insert(own_->markers, first);
}

std::map<partition_id, gate> sql_sync::read_gates(const std::string& job) {
  std::map<partition_id, gate> gates;
  for (const row& stored : rows_of(own_->gates, job)) {
    auto said = std::make_shared<const ownership>(decode_ownership(stored[gate_record_at].bytes()));
    gates[{std::string{stored[topic_at].bytes()},
           static_cast<std::int32_t>(number_in(stored[number_at]))}] = {
        said->epoch == 0 ? nullptr : std::move(said), number_in(stored[since_at]),
        number_in(stored[coloured_at]) != 0, number_in(stored[strays_at]) != 0};
  }
  return gates;
}

void sql_sync::write_gates(const std::string& job, const checkpoint_map& reached) {
  std::vector<row> images;
  for (const auto& [partition, point] : reached) {
    const gate& now = point.passage;
    images.push_back(row_of({job, "", partition.topic, std::to_string(partition.number),
                             std::to_string(now.since), now.is_coloured ? "1" : "0",
                             now.has_strays ? "1" : "0", encode(now.state())}));
  }
  rows_.write(own_->gates, images);
}

void sql_sync::begin_colour() {
  if (role_.colours)
    rows_.write(own_->markers, std::array{marker_row(colour_slot_)});
}

void sql_sync::end_colour() {
  if (role_.colours)
    rows_.remove(own_->markers, std::array{row_key{own_->markers.key(), marker_row(colour_slot_)}});
}

ownership sql_sync::fetch_state(lock_mode lock) {
  if (!are_there_())
    return {};
  const auto found =
      rows_.read(own_->markers, std::array{row_key{own_->markers.key(), marker_row(0)}}, lock);
  return found.empty() ? ownership{} : decode_ownership(found[0][marker_record_at].bytes());
}

/// Only the rows that change, so that no other bucket's writers wait.
void sql_sync::write_owners(const ownership& state, const bucket_set& buckets, deadline until) {
  const table& own = own_->bucket_owners;
  std::map<row_key, row> stored;
  for (const row& each : rows_of(own, role_.pair))
    stored[{own.key(), each}] = each;

  std::vector<row> changed;
  for (const bucket& each : buckets) {
    row image = row_of(
        {role_.pair, each.unit, std::to_string(each.number),
         std::string{state.paused.contains(each) ? "none" : to_string(state.owner_of(each))}});
    if (stored[{own.key(), image}] != image)
      changed.push_back(std::move(image));
  }
  if (until && !changed.empty())
    lock_in_time(changed, std::chrono::ceil<std::chrono::milliseconds>(
                              *until - std::chrono::steady_clock::now()));
  rows_.write(own, changed);
}

/// A write could wait for each row in turn, while the writers of the earlier ones queue behind it.
/// Only a SELECT can be limited as a whole.
void sql_sync::lock_in_time(std::span<const row> owners, std::chrono::milliseconds left) {
  connection& session = server_->session();
  std::vector<row_key> keys;
  keys.reserve(owners.size());
  for (const row& each : owners)
    keys.emplace_back(own_->bucket_owners.key(), each);

  session.limit_time(std::max(left, std::chrono::milliseconds{1})); // Zero is no limit.
  try {
    std::ignore = rows_.read(own_->bucket_owners, keys, lock_mode::exclusive);
  } catch (...) {
    session.limit_time(std::nullopt);
    throw;
  }
  session.limit_time(std::nullopt);
}

row sql_sync::marker_row(std::int64_t slot, std::int64_t epoch, std::int64_t nonce,
                         const std::string& record) const {
  return row_of({role_.pair, std::string{to_string(role_.side)}, std::to_string(slot),
                 std::to_string(epoch), std::to_string(nonce), record});
}

std::vector<row> sql_sync::rows_of(const table& own, const std::string& job) {
  if (!are_there_())
    return {};
  return rows_.fetch(own, rows_.select_job(own, job));
}

bool sql_sync::insert(const table& own, const row& image) {
  statement sql{.text = "INSERT INTO " + server_->speech().name_of(own.name) + " VALUES (",
                .may_be_refused = true};
  separator comma{", "};
  for (std::size_t index = 0; index < image.size(); ++index)
    server_->speech().append_value(sql << comma(), own.columns[index], image[index].bytes());
  try {
    server_->session().run(sql << ")");
    return true;
  } catch (const refused_statement& refused) {
    if (refused.answer().reason != hold_reason::conflict)
      throw;
    return false;
  }
}

} // namespace penstock
