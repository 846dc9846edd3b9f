#include "core/claim_keeper.hpp"

#include <algorithm>

namespace penstock {
namespace {

constexpr std::chrono::seconds reclaim_delay{1};

} // namespace

claim_keeper::claim_keeper(std::size_t targets, ledger& books, crew& hands,
                           std::function<std::int64_t()> new_token)
    : books_{&books}, crew_{&hands}, new_token_{std::move(new_token)}, stored_(targets) {
  for (target_id on = 0; on < targets; ++on)
    errands_.emplace_back(on, books, hands);
}

void claim_keeper::advance(time_point now, bool may_claim, bool in_a_hurry,
                           const std::function<node_report()>& report) {
  if (may_claim && now >= claims_due_)
    books_->draft_claims(new_token_);
  for (errand_runner& runner : errands_)
    runner.advance(now, may_claim, in_a_hurry, report);
}

void claim_keeper::claimed(target_id on, const std::vector<claimed_progress>& starts) {
  errands(on).claimed(starts);
  // A stop that they show may be lifted by now, and a rewind may have put them back.
  stored_.at(on).clear();
  lowest_.clear();
  published_.clear(); // The group may have refused them while it was rebalancing.
}

void claim_keeper::saved(target_id on, const save_report& report) {
  errands(on).saved();
  stored_.at(on) = report.stored;
  lowest_ = lowest_of(stored_);
  checkpoint_map own;
  for (const claimed_progress& entry : books_->progress(on))
    if (const auto found = lowest_.find(entry.owner->partition); found != lowest_.end())
      own.insert(*found);
  if (own != published_)
    crew_->publish(published_ = std::move(own));
}

void claim_keeper::hold_claims(time_point now) {
  claims_due_ = now + reclaim_delay;
}

bool claim_keeper::is_current() const {
  return std::ranges::all_of(errands_, &errand_runner::is_current);
}

} // namespace penstock
