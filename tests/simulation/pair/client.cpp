#include "tests/simulation/pair/client.hpp"

#include <fmt/core.h>

namespace penstock::simulation {

std::string any_email(scheduler& clock, std::size_t id) {
  return clock.one_in(4) ? "NULL" : fmt::format("b{}e{}", id % bucket_count, clock.below(4));
}

void client::run() {
  scheduler& clock = *pair_->clock;
  for (; clock.now() < ways_.until; self_.rest(clock.up_to(ways_.longest_rest))) {
    const model_side& on = clock.one_in(2) ? pair_->old_side : pair_->new_side;
    const std::size_t id = clock.below(id_count);
    try {
      transaction_scope scope{self_.link_to(on)};
      if (clock.one_in(50)) {
        lock_bucket(on, id % bucket_count);
        continue;
      }
      if (!may_write(on, id % bucket_count) || !change_row(on, id))
        continue;
      scope.commit();
      if (ways_.is_rogue)
        pair_->note("writes to a paused bucket", to_string(on.side));
    } catch (const outage&) { // NOLINT(bugprone-empty-catch): if it committed, it counts.
    }
  }
}

void client::lock_bucket(const model_side& on, std::size_t number) {
  for (std::size_t id = number; id < id_count; id += bucket_count)
    self_.link_to(on).lock(model_server::space::rows, key_at(id).bytes(), false);
  pair_->note("long queries", to_string(on.side));
  self_.rest(pair_->clock->up_to(milliseconds{2500}));
}

bool client::may_write(const model_side& on, std::size_t number) {
  model_connection& link = self_.link_to(on);
  if (ways_.is_rogue) { // This lock only keeps its write ahead of the seal.
    const ownership state = link.lock_guard()->state;
    return pair_->is_closing(state) && state.paused.contains(bucket_at(number));
  }
  const auto owner = link.lock_and_read(model_server::space::owners, std::to_string(number), false);
  return std::get<row>(*owner)[0].bytes() == to_string(on.side);
}

bool client::change_row(const model_side& on, std::size_t id) {
  scheduler& clock = *pair_->clock;
  model_connection& link = self_.link_to(on);
  const table& users = on.other->destination();
  const std::array key{key_at(id)};
  const std::vector<row> found = link.lock_rows(users, key);
  const std::size_t choice = found.empty() ? 0 : clock.below(8);
  if (choice >= 6)
    return !link.remove_rows(users, key);

  std::size_t new_id = id;
  if (choice == 5 && ways_.moves_keys) {
    new_id = (id + bucket_count) % id_count;
    const row_key new_key = key_at(new_id);
    std::ignore = link.remove_rows(users, key);
    link.lock(model_server::space::rows, new_key.bytes());
    if (on.find(new_key))
      return false;
  }
  const row given = test::row_of({std::to_string(new_id), choice < 3 ? any_email(clock, id) : "?",
                                  std::to_string(clock.new_token())});
  const row image = found.empty() ? given : given.over(found[0]);
  return !link.write_rows(users, std::array{&image});
}

} // namespace penstock::simulation
