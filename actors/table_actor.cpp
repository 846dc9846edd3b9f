#include "actors/spawn.hpp"
#include "actors/supervision.hpp"
#include "core/merge_buffer.hpp"

#include <caf/typed_event_based_actor.hpp>

namespace penstock {
namespace {

constexpr std::chrono::seconds delay_interval{2};

struct table_state {
  merge_buffer waiting;
  bool has_timer = false;
};

table_actor::behavior_type merge(table_actor::pointer self, const addresses& book,
                                 const table* destination, std::size_t lanes) {
  report_exceptions(*self, book);
  const auto state =
      std::make_shared<table_state>(table_state{{lanes, batch_limits{}, destination->home}});
  const auto deal = [=] {
    for (std::size_t turn = 0; turn < lanes; ++turn) {
      const std::size_t lane = (self->id() + turn) % lanes; // Quiet tables spread over the lanes.
      if (auto changes = state->waiting.take(lane); !changes.empty())
        self->send(book->targets[destination->home].mailboxes[lane],
                   batch{destination, std::move(changes)});
    }
    if (!state->waiting.empty() && !std::exchange(state->has_timer, true))
      self->delayed_send(self, delay_interval, message::tick{});
  };
  return {
      [=](batch& arrival) {
        if (receipt paid = state->waiting.add(std::move(arrival.changes)); paid.counts.merged > 0)
          self->send(book->coordinator, std::move(paid));
        deal();
      },
      [=](message::lane_free answer) {
        state->waiting.release(answer.lane);
        deal();
      },
      [=](message::tick) {
        state->has_timer = false;
        state->waiting.note_delay();
        deal();
      },
  };
}

} // namespace

table_actor spawn_table(caf::actor_system& system, const addresses& book, const table& destination,
                        std::size_t lanes) {
  return system.spawn(merge, book, &destination, lanes);
}

} // namespace penstock
