#include "actors/spawn.hpp"
#include "actors/supervision.hpp"
#include "core/lane_queue.hpp"

#include <caf/typed_event_based_actor.hpp>

namespace penstock {
namespace {

mailbox_actor::behavior_type queue(mailbox_actor::pointer self, const addresses& book, target_id on,
                                   std::size_t lane) {
  report_exceptions(*self, book);
  const auto waiting = std::make_shared<lane_queue>();
  const auto feed = [=] {
    if (auto batches = waiting->take(); !batches.empty())
      self->send(book->targets[on].sinks[lane], message::write{std::move(batches)});
  };
  return {
      [=](batch& arrival) {
        waiting->add(std::move(arrival));
        feed();
      },
      [=](const message::written& done) {
        for (const batch& settled : done.batches)
          self->send(book->tables.at(settled.destination), message::lane_free{lane});
        waiting->release();
        feed();
        for (std::size_t index = 0; index < done.batches.size(); ++index)
          self->send(book->coordinator, make_receipt(done.batches[index], done.results[index]));
      },
  };
}

} // namespace

mailbox_actor spawn_mailbox(caf::actor_system& system, const addresses& book, target_id on,
                            std::size_t lane) {
  return system.spawn(queue, book, on, lane);
}

} // namespace penstock
