#include "actors/actor_crew.hpp"
#include "actors/spawn.hpp"
#include "actors/supervision.hpp"
#include "connectors/tokens.hpp"

#include <caf/typed_event_based_actor.hpp>

namespace penstock {
namespace {

// Seldom, since the end of each poll also lets the coordinator look at the time.
constexpr std::chrono::milliseconds tick_interval{200};

struct coordinator_state {
  coordinator_state(coordinator_actor::pointer self, const pipeline_parts& parts)
      : hands{self, parts}, decisions{parts.terms, hands, draw_token} {}

  actor_crew hands;
  coordinator decisions;
};

coordinator_actor::behavior_type coordinate(coordinator_actor::pointer self,
                                            const pipeline_parts& parts,
                                            const std::shared_ptr<status_board>& board) {
  self->set_exception_handler([board](std::exception_ptr& thrown) {
    board->post({.ended = true, .failures = {explain(thrown)}});
    return caf::make_error(caf::sec::runtime_error);
  });

  const auto state = std::make_shared<coordinator_state>(self, parts);
  coordinator* const decisions = &state->decisions;
  const auto handle = [self, state, board, decisions](auto event, auto&&... details) {
    decisions->set_time(std::chrono::steady_clock::now());
    std::invoke(event, decisions, std::forward<decltype(details)>(details)...);
    decisions->advance();
    if (decisions->has_ended()) {
      board->post(decisions->status());
      self->quit();
    }
  };

  // As a message, since CAF would keep the state alive for as long as this handler.
  self->set_down_handler([self](const caf::down_msg& gone) {
    self->send(self, internal_error("an actor has ended: " + self->system().render(gone.reason)));
  });
  self->send(self, message::tick{});
  return {
      [=](arrivals& news) { handle(&coordinator::arrived, std::move(news)); },
      [=](const manifest& summary) { handle(&coordinator::unpacked, summary); },
      [=](const receipt& paid) { handle(&coordinator::settled, paid); },
      [=](const message::ends& answer) { handle(&coordinator::found_ends, answer.found); },
      [=](const message::claimed& answer) {
        handle(&coordinator::claimed, answer.target, answer.starts);
      },
      [=](const message::saved& answer) {
        handle(&coordinator::saved, answer.target, answer.report);
      },
      [=](message::announced answer) { handle(&coordinator::announced, answer.target); },
      [=](const message::retried& answer) {
        handle(&coordinator::retried, answer.target, answer.report);
      },
      [=](const setback& trouble) { handle(&coordinator::set_back, trouble); },
      [=](message::recovered news) { handle(&coordinator::recovered, news.target, news.sink); },
      [=](message::tick) {
        board->post(decisions->status());
        self->delayed_send(self, tick_interval, message::tick{});
        handle([](coordinator*) {});
      },
      [=](message::stop) { handle(&coordinator::stop); },
      [=](diagnostic& problem) { handle(&coordinator::fail, std::move(problem)); },
  };
}

} // namespace

coordinator_actor spawn_coordinator(caf::actor_system& system, pipeline_parts parts,
                                    std::shared_ptr<status_board> board) {
  return system.spawn(coordinate, std::move(parts), std::move(board));
}

} // namespace penstock
