#include "core/recheck_schedule.hpp"

namespace penstock {
namespace {

constexpr std::chrono::seconds rest_without_brokers{5};

} // namespace

void recheck_schedule::fill(retry_scope& scope) {
  scope.lists_doubts = stage_ == stage::idle;
  if (stage_ == stage::due) {
    scope.repairs = doubts_;
    scope.awaited = ends_;
  }
}

void recheck_schedule::finish(const retry_report& report, time_point now) {
  if (report.was_early) {
    stage_ = stage::catching_up;
  } else if (report.repaired) {
    stage_ = stage::idle;
    if (*report.repaired > 0)
      doubts_.clear();
  } else if (report.doubts) {
    is_spent_ = report.doubts->empty() || *report.doubts == doubts_;
    doubts_ = is_spent_ ? std::vector<doubt>{} : *report.doubts;
    stage_ = is_spent_ ? stage::idle : stage::grace;
    ends_due_ = now + grace_;
  }
}

bool recheck_schedule::wants_ends(time_point now) {
  if (stage_ != stage::grace || now < ends_due_)
    return false;
  stage_ = stage::asking;
  return true;
}

void recheck_schedule::note_ends(const std::optional<extent_map>& ends, time_point now) {
  stage_ = ends ? stage::catching_up : stage::grace;
  ends_ = ends.value_or(extent_map{});
  ends_due_ = now + rest_without_brokers;
}

// Checkpoints, not what is applied: a crash would replay the rest, and undo the repair.
bool recheck_schedule::note_progress(const checkpoint_map& stored) {
  if (stage_ != stage::catching_up || !has_passed(stored, ends_))
    return false;
  stage_ = stage::due;
  return true;
}

} // namespace penstock
