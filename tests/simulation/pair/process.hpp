#pragma once

#include "tests/simulation/pair/model_pair.hpp"

namespace penstock::simulation {

/// A program with one thread, and a connection to each side. Destroying it is `kill -9`.
/// It must be the last member of its owner, so that its stack unwinds while the rest exists.
class process {
public:
  process(model_pair& pair, task main, bool is_user = false)
      : clock_{pair.clock}, to_old_{*clock_, thread_, pair.old_side.server, is_user},
        to_new_{*clock_, thread_, pair.new_side.server, is_user},
        thread_{*clock_, awake_at_, true} {
    thread_.post([this, main = std::move(main)] {
      main();
      has_ended_ = true;
    });
  }

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] bool is_frozen() const { return clock_->now() < awake_at_; }
  void freeze(milliseconds span) { awake_at_ = std::max(awake_at_, clock_->now() + span); }

  // The rest is for its own thread.

  void rest(milliseconds span) { thread_.pause(span); }
  /// Runs no further, and waits to be destroyed.
  void crash() {
    has_ended_ = true;
    rest(std::chrono::hours{1});
  }

  [[nodiscard]] model_connection& link_to(const model_side& on) {
    return on.side == sync_side::old_side ? to_old_ : to_new_;
  }
  /// Now and then so slow that the stream, or a whole move, overtakes what it has read.
  [[nodiscard]] live_origin rows_of(const model_side& on) {
    return {*clock_, thread_, on.job.source,
            clock_->up_to(milliseconds{clock_->one_in(4) ? 2500 : 20})};
  }

  /// Tries again after each outage.
  void persist(const task& work) {
    for (;; rest(clock_->up_to(milliseconds{100}))) {
      try {
        work();
        return;
      } catch (const outage&) { // NOLINT(bugprone-empty-catch)
      }
    }
  }

private:
  scheduler* clock_;
  time_point awake_at_;
  bool has_ended_ = false;
  model_connection to_old_;
  model_connection to_new_;
  worker thread_;
};

} // namespace penstock::simulation
