#include "actors/spawn.hpp"
#include "actors/supervision.hpp"
#include "core/merge_buffer.hpp"

#include <caf/typed_event_based_actor.hpp>

namespace penstock {
namespace {

table_actor::behavior_type merge(table_actor::pointer self, const addresses& book,
                                 const table* destination, std::size_t lanes) {
  report_exceptions(*self, book);
  const auto waiting = std::make_shared<merge_buffer>(lanes, batch_limits{}, destination->home);
  const auto deal = [=] {
    for (std::size_t turn = 0; turn < lanes; ++turn) {
      const std::size_t lane = (self->id() + turn) % lanes; // Quiet tables spread over the lanes.
      if (auto changes = waiting->take(lane); !changes.empty())
        self->send(book->targets[destination->home].mailboxes[lane],
                   batch{destination, std::move(changes)});
    }
  };
  return {
      [=](batch& arrival) {
        if (receipt paid = waiting->add(std::move(arrival.changes)); paid.counts.merged > 0)
          self->send(book->coordinator, std::move(paid));
        deal();
      },
      [=](message::lane_free answer) {
        waiting->release(answer.lane);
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
