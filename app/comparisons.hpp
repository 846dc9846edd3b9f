#pragma once

#include "app/attendant.hpp"
#include "app/commands.hpp"
#include "app/preflight.hpp"
#include "migration/verification.hpp"

#include <functional>
#include <list>

namespace penstock {

/// The comparison of one target.
struct comparison {
  comparison(subject about, const pace& time)
      : journal{about.plan.state_dir, about.address.name}, asked{std::move(about), time} {}

  verify_journal journal;
  inquiry asked;
  verification result;
};

/// What `verify` and `repair` share: a job's targets, opened to be compared with its sources.
class comparisons {
public:
  enum class purpose : std::uint8_t { reading, planning, writing };

  /// Leaves what prevents comparing among the job's problems.
  comparisons(const invocation& call, const verify_options& options, purpose aim);

  /// Fills each `result`, and adds its problems to the job's.
  void compare();
  /// Replaces the findings of each `result` with what those keys show now.
  void compare_again();
  /// Runs the work on another thread, and meanwhile shows progress and minds signals.
  void attend(const std::function<void()>& work) { minder_.attend(work); }

  /// Whether there is anything to compare, and nothing that forbids it.
  [[nodiscard]] bool is_ready() const { return is_ready_; }
  [[nodiscard]] verdict_counts count() const;
  [[nodiscard]] std::int64_t count_unequal() const;
  [[nodiscard]] exit_status status() const;

private:
  attendant minder_;
  bool is_ready_ = false;

public:
  preflight job;
  const extent_of_check extent;
  std::list<comparison> targets;

private:
  void open(const job_target& each, const verify_options& options, purpose aim, const pace& time);
  void check_extent(comparison& opened) const;
};

} // namespace penstock
