#include "core/errand_runner.hpp"

#include <utility>

namespace penstock {
namespace {

constexpr std::chrono::milliseconds save_interval{250};
/// Even with nothing to save: that is how an idle node learns that it is fenced.
constexpr std::chrono::seconds check_interval{1};

} // namespace

void errand_runner::advance(time_point now, bool may_claim, bool in_a_hurry,
                            const std::function<node_report()>& report) {
  if (errand_ != errand::none || now < rested_at_)
    return;
  free_at_ = now;
  // Never twice running, or a heartbeat that is slow to fail would shut out the rest.
  if (now >= heartbeat_due_ && last_ != errand::announce) {
    heartbeat_due_ = now + heartbeat_interval;
    start(errand::announce);
    node_report addressed = report();
    addressed.target = on_;
    crew_->announce(std::move(addressed));
    return;
  }
  if (in_doubt_) {
    // Tokens alone, first: a node that was replaced meanwhile must not take its partitions back.
    std::vector<claimed_progress> claims = books_->progress(on_);
    for (claimed_progress& entry : claims)
      entry.reached.reset();
    save(errand::confirm, std::move(claims));
    return;
  }
  if (auto drafts = books_->drafts(on_); may_claim && !drafts.empty()) {
    start(errand::claim);
    crew_->claim(on_, std::move(drafts));
    return;
  }
  if (!in_a_hurry && now < last_save_ + save_interval && !books_->has_passed_marker(on_, saved_))
    return;
  if (auto progress = books_->progress(on_);
      progress != saved_ || now >= last_save_ + check_interval) {
    last_save_ = now;
    save(errand::save, std::move(progress));
  }
}

void errand_runner::claimed(const std::vector<claimed_progress>& starts) {
  note_offsets(starts);
  errand_ = errand::none;
  waits_.reset();
}

void errand_runner::saved() {
  if (std::exchange(errand_, errand::none) == errand::confirm) {
    in_doubt_ = false;
    for (const claim_ptr& owner : books_->end_all_claims())
      crew_->stop_reading(owner);
    return;
  }
  waits_.reset();
  saved_ = std::move(saving_);
  note_offsets(saved_);
}

void errand_runner::failed(time_point now) {
  errand_ = errand::none;
  rested_at_ = now + waits_.next();
}

bool errand_runner::is_current() const {
  return !in_doubt_ && errand_ != errand::claim && books_->progress(on_) == saved_;
}

void errand_runner::note_offsets(const std::vector<claimed_progress>& stored) {
  for (const claimed_progress& entry : stored)
    known_offsets_[entry.owner->partition] = entry.reached.value_or(checkpoint{}).resume_at.offset;
}

void errand_runner::save(errand kind, std::vector<claimed_progress> progress) {
  start(kind);
  saving_ = progress;
  if (kind == errand::save) // A claim in doubt is replaced anyway.
    for (claimed_progress& entry : progress)
      entry.known_offset = known_offsets_.at(entry.owner->partition);
  crew_->save(on_, std::move(progress));
}

} // namespace penstock
