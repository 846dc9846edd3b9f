#pragma once

#include "app/checkpoint_wait.hpp"
#include "app/child_process.hpp"
#include "app/job_pair.hpp"
#include "core/switchover.hpp"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

namespace penstock {

/// Carries out a `switchover` on the servers, streams and hooks of a pair of jobs.
class pair_crew final : public switch_crew {
public:
  pair_crew(std::shared_ptr<job_pair> jobs, std::stop_token stop);

  /// Refuses one that is behind the markers of its server.
  [[nodiscard]] std::vector<move_entry> read_trail();
  /// All that can refuse a move before anything is written.
  void check_readiness(sync_side to, const bucket_set& moved_then);

  void record(const move_entry& entry) override;
  void announce(sync_side on, const ownership& state) override;
  bool try_to_announce(sync_side on, const ownership& state) override;
  bool await_marker(sync_side of, std::int64_t epoch) override;
  void start_jobs(const move_entry& move) override;
  void check_ahead(const move_entry& move) override;
  void check_at_rest(const move_entry& move) override;
  void run(hook which, const move_entry& move, sync_side owner) override;
  void drain_reverse() override;
  void cut_off_reverse(const ownership& state) override;

  /// What came of it, for the report.
  struct account {
    /// Nothing unless this process stopped writes.
    std::optional<std::chrono::milliseconds> paused;
    bool met_rows = false;
    std::optional<pid_t> started;
    checkpoint_map last_safe;
  };
  [[nodiscard]] const account& outcome() const { return account_; }

private:
  /// Runs the work on a thread that is abandoned when the time is over: a server that hangs must
  /// not keep the writers waiting. The work may use only what it has copied.
  template <class Work>
  auto within_time(Work work);

  [[nodiscard]] target& link_to(const endpoint& server);
  /// One for each server of the side. They may run at once, but not beside other calls.
  [[nodiscard]] std::vector<std::function<void()>> publishers(sync_side on, const ownership& state);
  void require_new_comparison();
  [[nodiscard]] checkpoint_wait wait_for(sync_side side);
  void run_hook(const std::string& name, std::map<std::string, std::string> variables,
                const pace& time);
  void start_reverse();

  std::shared_ptr<job_pair> jobs_;
  std::stop_token stop_;
  /// As the last entry says. Then it does without the new side, and without a budget.
  bool is_forced_ = false;
  /// For the step that was last recorded.
  pace time_;
  std::optional<pace::clock::time_point> stopped_at_;
  /// While the budget counts.
  std::optional<pace::clock::time_point> deadline_;

  std::map<const endpoint*, std::unique_ptr<target>> links_;
  std::map<sync_side, std::size_t> partitions_;
  std::shared_ptr<child_process> reverse_;
  account account_;
};

} // namespace penstock
