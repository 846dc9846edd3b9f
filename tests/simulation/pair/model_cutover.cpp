#include "tests/simulation/pair/model_cutover.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock::simulation {
namespace {

using namespace std::chrono_literals;
using space = model_server::space;

constexpr auto patience = 10s;
constexpr auto look_interval = 20ms;

[[noreturn]] void refuse(std::string what) {
  throw failure{{.what = std::move(what)}};
}

} // namespace

void model_cutover::main() {
  switchover steps{*this, pair_->last_step()};
  step_ = steps.last().step;
  try {
    steps.recover();
    if (!given_.asked || pair_->old_side.nodes.empty())
      return;
    bucket_set moving =
        choose_buckets(pair_->old_side.tables.rules(), steps.last().moved, *given_.asked);
    if (!moving.empty())
      std::ignore = steps.move(given_.asked->to, std::move(moving));
  } catch (const overtaken&) {
    pair_->note("cut-overs overtaken", to_string(step_));
  } catch (const failure& trouble) {
    pair_->note("cut-overs that fail midway", trouble.problem().what);
  }
}

void model_cutover::tempt_fate() {
  scheduler& clock = *pair_->clock;
  if (!given_.is_unlucky || !clock.one_in(25))
    return;
  if (clock.one_in(2)) {
    pair_->note(fmt::format("cut-overs that crash at `{}`", to_string(step_)), "one");
    self_.crash();
  }
  pair_->note("cut-overs that freeze", to_string(step_));
  self_.freeze(clock.up_to(5s));
  self_.rest(0ms);
}

void model_cutover::within_budget(const task& work) {
  self_.persist([&] {
    if (deadline_ && pair_->clock->now() > *deadline_)
      refuse("the budget is spent");
    work();
  });
}

void model_cutover::record(const move_entry& entry) {
  tempt_fate();
  self_.persist([&] { self_.link_to(pair_->old_side).travel(); });
  if (!pair_->append(entry))
    throw overtaken{};
  step_ = entry.step;
  if (step_ == move_step::stopping)
    deadline_ = pair_->clock->now() + given_.budget;
  else if (step_ >= move_step::committed)
    deadline_.reset();
  tempt_fate();
}

void model_cutover::announce(sync_side on, const ownership& state) {
  const model_side& side = pair_->at(on);
  model_connection& link = self_.link_to(side);
  within_budget([&] {
    transaction_scope scope{link};
    if (state.epoch < std::get<ownership>(*link.lock_and_read(space::markers, "")).epoch)
      throw overtaken{};
    link.travel();
    for (std::size_t number = 0; number < bucket_count; ++number) {
      const std::string key = std::to_string(number);
      if (std::get<row>(*side.server.find({space::owners, key})) != owner_row(state, number))
        link.write(space::owners, key, owner_row(state, number));
    }
    link.write(space::markers, "", state);
    tempt_fate();
    scope.commit();
  });
  tempt_fate();
}

bool model_cutover::await_marker(sync_side of, std::int64_t epoch) {
  for (const time_point limit = pair_->clock->now() + patience;; self_.rest(look_interval)) {
    checkpoint_map stored;
    within_budget([&] { stored = self_.link_to(pair_->at(opposite(of))).read_checkpoints(); });
    const auto any = [&](auto test) {
      return std::ranges::any_of(stored,
                                 [&](const auto& entry) { return test(entry.second.passage); });
    };
    if (!any([&](const gate& each) { return each.epoch() < epoch; })) {
      if (any([&](const gate& each) { return each.epoch() > epoch; }))
        throw overtaken{};
      tempt_fate();
      return any([](const gate& each) { return each.has_strays; });
    }
    if (pair_->clock->now() > limit)
      refuse("a job has not reached the marker");
  }
}

void model_cutover::start_jobs(const move_entry&) {
  model_side& reverse = pair_->new_side;
  self_.persist([&] { reverse.record_start(self_.link_to(pair_->old_side)); });
  tempt_fate();
  if (reverse.nodes.empty())
    reverse.start_node();
}

std::vector<doubt> model_cutover::list_held(const model_side& from, std::optional<hold_reason> only,
                                            const bucket_set& moving) {
  const table& users = from.destination();
  std::vector<doubt> found;
  for (const held_row& record : self_.link_to(*from.other).list_held(users, only, {}, id_count))
    if (moving.contains(users.buckets->find(record.wanted.image).value()))
      found.push_back({&users, record.key, record.stamp()});
  return found;
}

void model_cutover::check_at_rest(const move_entry& move) {
  const model_side& from = pair_->at(move.from());
  transaction& store = self_.link_to(*from.other);
  within_budget([&] {
    live_origin source = self_.rows_of(from);
    const repair_result rechecks = repair_rows(store, source, from.destination(),
                                               list_held(from, hold_reason::recheck, move.moving));
    writer rows{store};
    while (!list_held(from, {}, move.moving).empty() && rows.retry(from.tables, {}).released > 0) {
    }
    if (!rechecks.obstacles.empty() || !rechecks.restless.empty() ||
        !list_held(from, {}, move.moving).empty())
      refuse("rows of the moving buckets are held");
  });
}

void model_cutover::run(hook, const move_entry&, sync_side) {
  self_.rest(pair_->clock->delay());
  if (given_.is_unlucky && pair_->clock->one_in(20))
    refuse("a hook has failed");
  tempt_fate();
}

} // namespace penstock::simulation
