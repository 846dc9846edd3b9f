#include "actors/spawn.hpp"
#include "actors/supervision.hpp"

#include <caf/typed_event_based_actor.hpp>

#include <ranges>

namespace penstock {
namespace {

checker_actor::behavior_type check(checker_actor::pointer self, const addresses& book,
                                   const checking& duty, const std::stop_token& stop) {
  report_exceptions(*self, book);
  const auto owned = std::make_shared<std::set<partition_id>>();
  self->delayed_send(self, duty.every, message::tick{});
  return {
      [=](const message::publish& saved) {
        const auto partitions = std::views::keys(saved.reached);
        *owned = {partitions.begin(), partitions.end()};
      },
      [=](message::tick) {
        duty.round(*owned, stop);
        self->delayed_send(self, duty.every, message::tick{});
      },
  };
}

} // namespace

checker_actor spawn_checker(caf::actor_system& system, const addresses& book, checking duty,
                            std::stop_token stop) {
  return system.spawn<caf::detached>(check, book, std::move(duty), std::move(stop));
}

} // namespace penstock
