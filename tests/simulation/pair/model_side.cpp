#include "tests/simulation/pair/model_side.hpp"

#include <fmt/core.h>

#include <utility>

namespace penstock::simulation {
namespace {

using space = model_server::space;

constexpr const char* pair_name = "shop";
constexpr int colour_slot = -1;

catalog bind_users() {
  table_schema users = test::users();
  users.columns.at(1).nullable = true;
  rule by{.from = users.name};
  by.sync = bucketing{.formula = expression{fmt::format("id % {}", bucket_count), {}},
                      .count = bucket_count};
  std::vector<diagnostic> problems;
  return {{by}, {users}, naming{}, partitioning::by_key, problems, {.has_sources = true}};
}

std::string_view cell(const row& image, std::size_t column) {
  return image[column].is_null() ? "NULL" : image[column].bytes();
}

/// Spreads each bucket over the partitions.
std::size_t hash_of(const row& image) {
  const std::size_t id = std::stoul(std::string{cell(image, 0)});
  return id + (id / bucket_count * 5);
}

std::string describe(const std::optional<row>& old, const std::optional<row>& made,
                     bool may_be_partial) {
  if (may_be_partial && old && made && cell(*old, 1) == cell(*made, 1))
    return fmt::format("patch shop.users -id={} id={} note={}", cell(*old, 0), cell(*made, 0),
                       cell(*made, 2));
  std::string message = made ? "put shop.users" : "remove shop.users";
  if (old)
    message += fmt::format(" -id={} -email={}", cell(*old, 0), cell(*old, 1));
  if (made)
    message +=
        fmt::format(" id={} email={} note={}", cell(*made, 0), cell(*made, 1), cell(*made, 2));
  return message;
}

std::optional<row> as_row(const std::optional<model_server::record>& stored) {
  return stored ? std::optional{std::get<row>(*stored)} : std::nullopt;
}

} // namespace

row owner_row(const ownership& state, std::size_t number) {
  const bucket rows = bucket_at(number);
  return test::row_of(
      {std::string{state.paused.contains(rows) ? "none" : to_string(state.owner_of(rows))}});
}

model_side::model_side(scheduler& clock, sync_side which, pair_habits ways)
    : side{which}, server{clock, std::string{to_string(which)}},
      topic{clock, std::string{to_string(which)}, ways.colours ? 1 : 2 + clock.below(2)},
      group{clock, topic.partitions()}, tables{bind_users()},
      job{.clock = &clock,
          .topic = &topic,
          .source = [this](const row_key& key) { return find(key); },
          .group = &group,
          .tables = {&tables},
          .terms = {.max_held = 1000, .recheck_grace = model_topic::longest_delay},
          .messages = {.sync = sync_role{pair_name, which, ways.colours}},
          .lanes = 1 + clock.below(2),
          .limits = {.changes = 1 + clock.below(6)}},
      clock_{&clock}, ways_{ways}, last_node_{which == sync_side::old_side ? 100 : 200} {
  server.side = which;
  const auto first_check = server.connect();
  first_check->pending[{space::markers, ""}] = ownership{};
  for (std::size_t number = 0; number < bucket_count; ++number)
    first_check->pending[{space::owners, std::to_string(number)}] = owner_row({}, number);
  server.commit(*first_check);
}

void model_side::write_to(model_side& target) {
  other = &target;
  job.servers = {&target.server};
}

void model_side::log(const model_server::writes& before, const model_server::writes& after,
                     bool is_user) {
  if (const auto said = after.find({space::markers, ""}); said != after.end())
    for (int slot = 0; std::cmp_less(slot, topic.partitions()); ++slot)
      log_marker("put", slot, std::get<ownership>(*said->second));
  log_rows(before, after, is_user);
}

void model_side::log_rows(const model_server::writes& before, const model_server::writes& after,
                          bool is_user) {
  std::vector<std::pair<std::optional<row>, std::optional<row>>> changes;
  for (const auto& [at, made] : after)
    if (at.first == space::rows && as_row(before.at(at)) != as_row(made))
      changes.emplace_back(as_row(before.at(at)), as_row(made));
  if (is_user && changes.size() == 2) { // It is one update, of the key.
    const std::size_t left = changes[0].first ? 0 : 1;
    changes = {{changes[left].first, changes[1 - left].second}};
  }

  const bool is_coloured = ways_.colours && !is_user && !changes.empty();
  if (is_coloured)
    log_marker("put", colour_slot, {});
  for (const auto& [old, made] : changes)
    publish(hash_of(made ? *made : *old), describe(old, made, ways_.sends_partial_images));
  if (is_coloured)
    log_marker("remove", colour_slot, {});
}

void model_side::log_marker(std::string_view action, int slot, const ownership& state) {
  publish(static_cast<std::size_t>(std::max(slot, 0)),
          fmt::format("{} _penstock.markers job={} side={} slot={} epoch={} nonce=0 record={}",
                      action, pair_name, to_string(side), slot, state.epoch, encode(state)));
}

void model_side::publish(std::size_t hash, const std::string& message) {
  log_.emplace_back(hash, message);
  topic.publish(hash, message);
}

void model_side::publish_again(std::size_t count) {
  for (const auto& [hash, message] : std::span{log_}.last(std::min(count, log_.size())))
    topic.publish(hash, message);
}

std::optional<row> model_side::find(const row_key& key) const {
  return as_row(server.find({space::rows, key.bytes()}));
}

bool model_side::is_open(std::size_t number) const {
  return cell(*as_row(server.find({space::owners, std::to_string(number)})), 0) == to_string(side);
}

void model_side::start_node() {
  nodes.emplace_back(job, ++last_node_);
  clock_->trace(fmt::format("node {} starts to read the {} side", last_node_, to_string(side)));
}

void model_side::record_start(transaction& link) const {
  if (has_begun())
    return;
  checkpoint_map ends;
  for (const auto& [partition, offsets] : topic.extents())
    ends[partition] = checkpoint{.resume_at = {offsets.end}};
  set_first_checkpoints(link, ends, [this] { return clock_->new_token(); });
}

} // namespace penstock::simulation
