#include "actors/spawn.hpp"
#include "actors/supervision.hpp"
#include "core/backoff.hpp"

#include <caf/typed_event_based_actor.hpp>

namespace penstock {
namespace {

constexpr std::chrono::seconds keep_alive_interval{5};

class sink_runner {
public:
  sink_runner(sink_actor::pointer self, addresses book, target_id on, std::size_t number,
              std::shared_ptr<sink> destination)
      : self_{self}, book_{std::move(book)}, on_{on}, number_{number},
        sink_{std::move(destination)} {}

  /// The mailbox sends nothing more meanwhile, so a batch that is tried again stays ahead.
  void write(message::write order) {
    std::vector<outcomes> results;
    writing_ = !attempt(setback::task::lane, [&] { results = sink_->apply(order.batches); });
    if (writing_) {
      self_->delayed_send(self_, waits_.next(), std::move(order));
      return;
    }
    waits_.reset();
    self_->send(book_->targets[on_].mailboxes[number_],
                message::written{std::move(order.batches), std::move(results)});
  }

  template <class Errand>
  void answer(setback::task during, Errand errand) {
    attempt(during, [&] { self_->send(book_->coordinator, errand(*sink_)); });
  }

  /// That a heartbeat is taken does not show that the last errand's trouble is over.
  void announce(const node_report& report) {
    const bool was_troubled = std::exchange(troubled_, false);
    answer(setback::task::progress, [&](sink& to) {
      to.announce(report);
      return message::announced{on_};
    });
    troubled_ = troubled_ || was_troubled;
  }

  void keep_alive() {
    if (!writing_)
      attempt(setback::task::lane, [&] { sink_->keep_alive(); });
    self_->delayed_send(self_, keep_alive_interval, message::tick{});
  }

private:
  template <class Work>
  bool attempt(setback::task during, Work work) {
    try {
      work();
    } catch (const outage& trouble) {
      troubled_ = true;
      self_->send(book_->coordinator,
                  setback{on_, number_, during, trouble.cause(), trouble.what()});
      return false;
    }
    if (std::exchange(troubled_, false))
      self_->send(book_->coordinator, message::recovered{on_, number_});
    return true;
  }

  sink_actor::pointer self_;
  addresses book_;
  target_id on_;
  std::size_t number_;
  std::shared_ptr<sink> sink_;
  backoff waits_{std::chrono::milliseconds{10}, std::chrono::seconds{5}};
  bool writing_ = false;
  bool troubled_ = false;
};

sink_actor::behavior_type serve(sink_actor::pointer self, const addresses& book, target_id on,
                                std::size_t number, const std::shared_ptr<sink>& destination) {
  report_exceptions(*self, book);
  const auto runner = std::make_shared<sink_runner>(self, book, on, number, destination);
  return {
      [=](message::write& order) { runner->write(std::move(order)); },
      [=](const message::take_claims& order) {
        runner->answer(setback::task::progress, [&](sink& to) {
          message::claimed answer{on, to.claim(order.claims)};
          // The last owner may have written columns that this node has not heard of.
          to.check_tables();
          return answer;
        });
      },
      [=](const message::save& order) {
        runner->answer(setback::task::progress,
                       [&](sink& to) { return message::saved{on, to.save(order.progress)}; });
      },
      [=](const node_report& report) { runner->announce(report); },
      [=](const retry_scope& scope) {
        runner->answer(setback::task::retry, [&](sink& to) {
          if (!scope.written_tables)
            to.check_tables();
          return message::retried{on, to.retry(scope)};
        });
      },
      [=](message::tick) { runner->keep_alive(); },
  };
}

} // namespace

sink_actor spawn_sink(caf::actor_system& system, const addresses& book, target_id on,
                      std::size_t number, std::shared_ptr<sink> destination) {
  return system.spawn<caf::detached>(serve, book, on, number, std::move(destination));
}

} // namespace penstock
