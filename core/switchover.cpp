#include "core/switchover.hpp"

#include <tuple>
#include <utility>

namespace penstock {
namespace {

using enum move_step;
using enum switch_crew::hook;

} // namespace

overtaken::overtaken()
    : failure{{.what = "another cut-over of this pair has begun",
               .effect = "this one does nothing more; the other finishes or aborts its move",
               .fix = "see `penstock cutover --history`, and run one at a time"}} {}

void switchover::recover() {
  if (last_.is_finished())
    return;
  if (last_.step == committed) {
    take(committed, "resumed");
    finish();
  } else if (last_.step == done) {
    take(done, "closing the new side");
    crew_->announce(sync_side::new_side, state());
    last_.is_forced = false;
    take(done, "the new side is closed");
  } else if (last_.is_forced) {
    force_back();
  } else {
    abort("its process ended");
  }
}

std::optional<diagnostic> switchover::move(sync_side to, bucket_set moving) {
  last_ = {.sequence = last_.sequence, .to = to, .moving = std::move(moving), .moved = last_.moved};
  take(begun);
  try {
    crew_->start_jobs(last_);
    for (const sync_side side : {last_.from(), to})
      crew_->announce(side, state());
    for (const sync_side side : {last_.from(), to})
      std::ignore = crew_->await_marker(side, last_.sequence);
    crew_->check_ahead(last_);
    close_and_drain();
  } catch (const overtaken&) {
    throw;
  } catch (const failure& refused) {
    abort(refused.problem().what);
    return refused.problem();
  } catch (const std::exception&) {
    abort("an unexpected error");
    throw;
  }
  commit();
  return std::nullopt;
}

bucket_set switchover::forced_buckets() const {
  bucket_set moving = last_.moved;
  if (last_.step != done && last_.step != aborted)
    moving.insert(last_.moving.begin(), last_.moving.end());
  return moving;
}

void switchover::force_back() {
  last_ = {.sequence = last_.sequence,
           .to = sync_side::old_side,
           .moving = forced_buckets(),
           .moved = last_.moved,
           .is_forced = true};
  take(stopping, "forced");
  crew_->start_jobs(last_);
  crew_->run(stop, last_, last_.to);
  std::ignore = crew_->try_to_announce(sync_side::new_side, state(last_.moving));
  crew_->drain_reverse();
  commit();
}

void switchover::take(move_step step, std::string note) {
  move_entry next = last_;
  ++next.sequence;
  next.step = step;
  next.note = std::move(note);
  crew_->record(next);
  last_ = std::move(next);
}

ownership switchover::state(bucket_set paused) const {
  return {last_.sequence, last_.moved, std::move(paused)};
}

void switchover::close_and_drain() {
  take(stopping);
  crew_->run(stop, last_, last_.to);
  const ownership closed = state(last_.moving);
  crew_->announce(last_.from(), closed);

  take(draining);
  await_quiet(closed.epoch);
  crew_->check_at_rest(last_);

  take(sealing);
  crew_->announce(last_.from(), state(last_.moving));
  await_quiet(last_.sequence);
}

void switchover::await_quiet(std::int64_t epoch) {
  if (crew_->await_marker(last_.from(), epoch))
    throw failure{
        {.what = "a moving bucket was written after it had been paused",
         .effect = "that row is held until a recheck has copied it",
         .fix = "have every writer mind `_penstock.ownership`, or stop it in the `stop` hook"}};
}

void switchover::commit() {
  for (const bucket& each : last_.moving) {
    if (last_.to == sync_side::new_side)
      last_.moved.insert(each);
    else
      last_.moved.erase(each);
  }
  take(committed);
  finish();
}

void switchover::finish() {
  if (last_.is_forced)
    crew_->cut_off_reverse(state());
  else // First, or the echoes of the other side's writes would look like writes in the pause.
    hand_over();
  crew_->announce(last_.to, state());
  reopen(last_.to);
  if (last_.is_forced && crew_->try_to_announce(sync_side::new_side, state()))
    last_.is_forced = false;
  take(done);
}

void switchover::abort(std::string why) {
  if (last_.step != begun) {
    take(aborting, why);
    crew_->announce(last_.from(), state());
    reopen(last_.from());
  }
  take(aborted, std::move(why));
}

void switchover::hand_over() {
  try {
    crew_->announce(last_.from(), state());
  } catch (const overtaken&) {
    throw;
  } catch (const failure&) { // A server that stays paused need not keep the other side shut.
    crew_->announce(last_.to, state());
    reopen(last_.to);
    throw;
  }
}

void switchover::reopen(sync_side owner) {
  crew_->run(publish, last_, owner);
  crew_->run(resume, last_, owner);
}

} // namespace penstock
