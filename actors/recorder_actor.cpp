#include "actors/spawn.hpp"
#include "actors/supervision.hpp"

#include <caf/typed_event_based_actor.hpp>

namespace penstock {
namespace {

recorder_actor::behavior_type record(recorder_actor::pointer self, const addresses& book,
                                     const std::shared_ptr<node_state>& state) {
  report_exceptions(*self, book);
  return {
      [=](const message::publish& saved) {
        if (state)
          state->save_offsets(saved.reached);
      },
  };
}

} // namespace

recorder_actor spawn_recorder(caf::actor_system& system, const addresses& book,
                              std::shared_ptr<node_state> state) {
  return system.spawn<caf::detached>(record, book, std::move(state));
}

} // namespace penstock
