#include "core/retry_round.hpp"

namespace penstock {

void retry_round::start(const retry_scope& scope) {
  answers_.clear();
  for (target_id on = 0; on < targets_; ++on) {
    retry_scope share = scope;
    std::erase_if(share.repairs, [&](const doubt& entry) { return entry.destination->home != on; });
    crew_->retry(on, std::move(share));
  }
}

bool retry_round::note(target_id from, std::optional<retry_report> report) {
  answers_[from] = std::move(report);
  return answers_.size() == targets_;
}

std::optional<retry_report> retry_round::total() const {
  retry_report sum;
  for (const auto& [from, report] : answers_) {
    if (!report)
      return std::nullopt;
    sum.held_before += report->held_before;
    sum.released += report->released;
    sum.held_after += report->held_after;
    sum.rechecks += report->rechecks;
    sum.was_early = sum.was_early || report->was_early;
    if (report->doubts) {
      std::vector<doubt>& all = sum.doubts ? *sum.doubts : sum.doubts.emplace();
      all.insert(all.end(), report->doubts->begin(), report->doubts->end());
    }
    if (report->repaired)
      sum.repaired = sum.repaired.value_or(0) + *report->repaired;
  }
  return sum;
}

} // namespace penstock
