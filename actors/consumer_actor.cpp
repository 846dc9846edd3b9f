#include "actors/spawn.hpp"
#include "actors/supervision.hpp"

#include <caf/typed_event_based_actor.hpp>

namespace penstock {
namespace {

// The longest that other orders, or returning credit, wait behind a poll.
constexpr std::chrono::milliseconds patience_with_credit{100};
constexpr std::chrono::milliseconds patience_without_credit{10};

struct consumer_state {
  std::shared_ptr<source> input;
  std::optional<std::vector<partition_id>> fixed_partitions;
  bool started = false;

  arrivals poll(bool has_credit) {
    if (!std::exchange(started, true)) {
      if (fixed_partitions)
        return {.assignment = fixed_partitions};
      input->join();
    }
    return input->poll(has_credit, has_credit ? patience_with_credit : patience_without_credit);
  }

  [[nodiscard]] message::ends find_ends() const {
    try {
      return {input->extents()};
    } catch (const failure&) { // Reading reports brokers that are away.
      return {};
    }
  }
};

consumer_actor::behavior_type consume(consumer_actor::pointer self, const addresses& book,
                                      const std::shared_ptr<consumer_state>& state) {
  report_exceptions(*self, book);
  return {
      [=](message::poll order) { self->send(book->coordinator, state->poll(order.has_credit)); },
      [=](message::read& order) { state->input->read(std::move(order.readings)); },
      [=](const message::stop_reading& order) { state->input->stop_reading(order.owner); },
      [=](message::hand_back) { state->input->hand_back(); },
      [=](message::find_ends) { self->send(book->coordinator, state->find_ends()); },
      [=](const message::publish& saved) {
        if (!state->fixed_partitions)
          state->input->mirror(saved.reached);
      },
  };
}

} // namespace

consumer_actor spawn_consumer(caf::actor_system& system, const addresses& book,
                              const pipeline_parts& parts) {
  return system.spawn<caf::detached>(
      consume, book,
      std::make_shared<consumer_state>(consumer_state{parts.input, parts.fixed_partitions}));
}

} // namespace penstock
