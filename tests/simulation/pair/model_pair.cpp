#include "tests/simulation/pair/model_pair.hpp"

#include <fmt/core.h>

namespace penstock::simulation {

using space = model_server::space;

model_pair::model_pair(scheduler& time, pair_habits ways)
    : clock{&time}, old_side{time, sync_side::old_side, ways},
      new_side{time, sync_side::new_side, ways} {
  for (model_side* each : {&old_side, &new_side}) {
    each->write_to(at(opposite(each->side)));
    each->server.on_commit = [this, each](const auto& before, const auto& after, bool is_user) {
      each->log(before, after, is_user);
      observe(*each, after, is_user);
    };
  }
}

bool model_pair::append(const move_entry& entry) {
  if (entry.sequence <= std::ssize(trail_))
    return false;
  trail_.push_back(entry);
  clock->trace(fmt::format("step {} is {}: {} to the {} side; {}", entry.sequence,
                           to_string(entry.step), to_string(entry.moving), to_string(entry.to),
                           entry.note));
  if (entry.step == move_step::begun)
    must_abort_ = false;
  if (entry.step == move_step::committed && must_abort_)
    fail("a move was committed, although a paused bucket had been written");
  if (!entry.is_finished())
    return true;
  ++result
        .faults[fmt::format("moves to the {} side {}", to_string(entry.to), to_string(entry.step))];
  const ownership decided{.moved = entry.moved};
  for (std::size_t number = 0; number < bucket_count; ++number)
    if (!at(decided.owner_of(bucket_at(number))).is_open(number))
      fail(fmt::format("a move has ended, and bucket {} is closed on its owner's side", number));
  return true;
}

bool model_pair::is_closing(const ownership& state) const {
  return !state.paused.empty() &&
         trail_.at(static_cast<std::size_t>(state.epoch - 1)).step == move_step::stopping;
}

void model_pair::observe(model_side& on, const model_server::writes& after, bool is_user) {
  bool matters = false;
  for (const auto& [at, made] : after) {
    matters = matters || at.first == space::rows || at.first == space::owners;
    if (!is_user)
      continue;
    const std::size_t id = std::stoul(std::string{row_key::parts_of(at.second).at(0).bytes()});
    must_abort_ = must_abort_ || !on.is_open(id % bucket_count);
    if (made)
      acknowledged_.insert_or_assign(at.second, std::get<row>(*made));
    else
      acknowledged_.erase(at.second);
  }
  if (matters)
    check_open_buckets();
}

void model_pair::check_open_buckets() {
  for (std::size_t number = 0; number < bucket_count; ++number) {
    if (old_side.is_open(number) && new_side.is_open(number))
      fail(fmt::format("bucket {} is open on both sides", number));
    for (const model_side* each : {&old_side, &new_side})
      if (each->is_open(number))
        for (std::size_t id = number; id < id_count; id += bucket_count)
          check_row(*each, id);
  }
}

void model_pair::check_row(const model_side& on, std::size_t id) {
  const row_key key = key_at(id);
  const std::optional<row> found = on.find(key);
  const auto wanted = acknowledged_.find(key.bytes());
  if (wanted == acknowledged_.end() && found)
    fail(fmt::format("the {} side has {}, which is deleted", to_string(on.side),
                     test::spelled(*found)));
  if (wanted != acknowledged_.end() && found != wanted->second)
    fail(fmt::format("the {} side has {} in place of the acknowledged {}", to_string(on.side),
                     found ? test::spelled(*found) : "nothing", test::spelled(wanted->second)));
}

void model_pair::check_end() {
  const ownership decided{.moved = last_step().moved};
  for (const model_side* each : {&old_side, &new_side}) {
    for (std::size_t id = 0; id < id_count; ++id)
      check_row(*each, id);
    for (const auto& [partition, point] : each->other->server.checkpoints())
      if (!point.passage.state().is_like(decided))
        fail(fmt::format("partition {} of the {} side is left with the markers {}",
                         partition.number, to_string(each->side), encode(point.passage.state())));
  }
}

void model_pair::fail(const std::string& what) {
  if (!result.failure.empty())
    return;
  result.failure = what;
  clock->trace("FAILURE: " + what);
}

void model_pair::note(const std::string& kind, std::string_view whose) {
  ++result.faults[kind];
  clock->trace(fmt::format("{}: {}", kind, whose));
}

} // namespace penstock::simulation
