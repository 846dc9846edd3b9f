#pragma once

#include "core/move_plan.hpp"
#include "core/switchover.hpp"
#include "tests/simulation/pair/process.hpp"

#include <cstdlib>

namespace penstock::simulation {

/// `penstock cutover`: the real `switchover`, with a crew that follows `app/pair_crew.cpp`.
/// It compares no rows, so that no gate hides a flaw of the protocol.
class model_cutover final : private switch_crew {
public:
  struct orders {
    /// Nothing to recover only.
    std::optional<move_request> asked;
    milliseconds budget{10'000};
    /// It may crash or freeze before and after each order to its crew, and its hooks may fail.
    bool is_unlucky = false;
  };

  model_cutover(model_pair& pair, orders given)
      : pair_{&pair}, given_{std::move(given)}, self_{pair, [this] { main(); }} {}

  [[nodiscard]] process& self() { return self_; }

private:
  void record(const move_entry& entry) override;
  void announce(sync_side on, const ownership& state) override;
  bool await_marker(sync_side of, std::int64_t epoch) override;
  void start_jobs(const move_entry& move) override;
  void check_ahead(const move_entry&) override { tempt_fate(); }
  void check_at_rest(const move_entry& move) override;
  void run(hook which, const move_entry& move, sync_side owner) override;
  // Only a forced rollback asks for these.
  bool try_to_announce(sync_side, const ownership&) override { std::abort(); }
  void drain_reverse() override { std::abort(); }
  void cut_off_reverse(const ownership&) override { std::abort(); }

  void main();
  void tempt_fate();
  /// Tries again after each outage, while the budget lasts.
  void within_budget(const task& work);
  [[nodiscard]] std::vector<doubt>
  list_held(const model_side& from, std::optional<hold_reason> only, const bucket_set& moving);

  model_pair* pair_;
  orders given_;
  move_step step_ = move_step::done;
  std::optional<time_point> deadline_;
  process self_;
};

} // namespace penstock::simulation
