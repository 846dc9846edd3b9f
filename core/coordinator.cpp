#include "core/coordinator.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

constexpr std::chrono::seconds patience_when_stopping{15};
constexpr std::chrono::milliseconds rest_after_setback{500};
constexpr std::chrono::seconds first_held_report{5};
constexpr std::chrono::minutes later_held_reports{1};
/// Reading on for a recheck may find new ones, so a run with an end must draw a line.
constexpr int max_extensions = 3;

diagnostic too_many_held(std::int64_t held, std::int64_t limit) {
  return {.what = fmt::format("{} rows are held, and `max_held` is {}", held, limit),
          .effect = "the job stops; the rows stay held",
          .fix = "see why with `penstock held list`, cure that and use `penstock held retry`; or "
                 "raise `max_held`"};
}

bool is_new(const std::optional<position>& start) {
  return start.value_or(newcomer_start) == newcomer_start;
}

diagnostic taken_over(const partition_id& partition) {
  return {
      .where = to_string(partition),
      .what =
          "another process with this job's name has taken over, or the job was rewound or restored",
      .effect = "this one writes nothing more; no row is lost",
      .fix = "after a rewind or a restore, run again; otherwise run one process for a job that "
             "reads files, "
             "or give the jobs different names"};
}

diagnostic stopped_elsewhere(const partition_id& partition, const checkpoint& point) {
  return {.where = message_location(partition, point.resume_at.offset),
          .what = point.stopped,
          .effect = "the node that reads this partition has stopped it here",
          .fix = "see that node's log"};
}

} // namespace

coordinator::coordinator(run_terms terms, crew& hands, std::function<std::int64_t()> new_token)
    : terms_{std::move(terms)}, crew_{&hands}, books_{terms_.budget_bytes, terms_.targets.size()},
      claims_{terms_.targets.size(), books_, hands, std::move(new_token)},
      round_{terms_.targets.size(), hands},
      rechecks_{terms_.recheck_grace.value_or(std::chrono::milliseconds{})},
      troubles_{terms_.targets}, reporter_{terms_.identity} {}

void coordinator::advance() {
  if (ended_)
    return;
  // Even without credit, so that the node stays in its group.
  if (!std::exchange(polling_, true))
    crew_->poll(!stopping_ && books_.has_credit());
  watch_targets();
  const bool is_leaving = handover_ != handover::no;
  claims_.advance(now_, !stopping_ && !is_leaving,
                  (is_leaving || has_read_enough()) && books_.idle(),
                  [this] { return reporter_.report(books_, troubles_.lasting(), now_); });
  advance_handover();
  advance_newcomers();
  advance_rechecks();
  advance_retries(is_drained());
  give_up_if_stalled();
}

void coordinator::arrived(arrivals news) {
  polling_ = false;
  reporter_.note(news, now_);
  for (parcel& arrival : news.parcels) {
    if (newcomers_.stops(arrival))
      crew_->stop_reading(arrival.owner);
    else if (!stopping_ && books_.admit(arrival))
      crew_->unpack(std::move(arrival));
  }
  if (news.recalled)
    handover_ = handover::draining;
  if (news.assignment)
    take_assignment(*news.assignment);
}

void coordinator::take_assignment(const std::vector<partition_id>& share) {
  assigned_ = true;
  handover_ = handover::no;
  books_.assign(share);
  newcomers_.clear();
  for (target_id on = 0; on < terms_.targets.size(); ++on)
    claims_.errands(on).hurry_heartbeat();
  if (terms_.shares_partitions)
    crew_->inform(fmt::format("partitions assigned to this node: {}", books_.size()));
}

void coordinator::unpacked(const manifest& summary) {
  for (const std::string& notice : summary.notices)
    inform_once(notice); // Each partition finds it out for itself.
  if (!books_.record(summary))
    return;
  crew_->stop_reading(summary.owner);
  const halt& halted = *summary.halted;
  if (statements_.empty()) {
    statements_ = halted.statements;
    unfit_ = halted.unfit;
  }
  if (halted.awaits_target) {
    awaits_target_ = true;
    retries_.hurry(); // A retry of all rows also looks at the target's tables.
  }
  if (stopping_ || halted.stops_job ||
      (!terms_.ends && !awaits_target_ && books_.halts().size() == books_.size()))
    stop();
  else if (!terms_.ends) // Otherwise the end is in sight, and reports it.
    crew_->alert(halted.problem);
}

void coordinator::settled(const receipt& paid) {
  last_movement_ = now_;
  if (paid.touched != nullptr)
    troubles_.note_movement(paid.target, now_);
  reporter_.note_movement(now_);
  books_.record(paid);
  retries_.note(paid);
  if (paid.has_rechecks && terms_.recheck_grace && !terms_.ends && rechecks_.is_idle())
    retries_.hurry();
  fence(paid.fenced);
}

void coordinator::claimed(target_id on, const std::vector<claimed_progress>& starts) {
  claims_.claimed(on, starts);
  last_claims_.clear();
  std::vector<reading> readings;
  for (const claimed_progress& start : starts) {
    last_claims_.push_back(start.owner);
    if (const auto all = books_.begin(on, start)) {
      readings.push_back(reading_for(start.owner, *all));
      newcomers_.note(readings.back(), std::ranges::any_of(*all, is_new));
    }
  }
  crew_->read(std::move(readings));
}

/// A job's first start gives every partition a checkpoint. One that has none came later, and none
/// of its messages may be missed.
reading coordinator::reading_for(const claim_ptr& owner, const ledger::starts& starts) const {
  std::vector<position> places;
  for (const std::optional<position>& start : starts)
    places.push_back(start.value_or(position{}));
  std::ranges::sort(places, {}, &position::offset);
  reading wanted{.owner = owner,
                 .from = places.front(),
                 .max_message_bytes = terms_.max_message_bytes,
                 .ahead = {places.begin() + 1, places.end()}};
  if (terms_.ends) {
    const auto known = terms_.ends->find(owner->partition);
    wanted.end = known == terms_.ends->end() ? 0 : known->second.end;
  }
  return wanted;
}

void coordinator::saved(target_id on, const save_report& report) {
  fence(report.fenced);
  claims_.saved(on, report);
}

void coordinator::retried(target_id on, std::optional<retry_report> report) {
  if (!round_.note(on, std::move(report)))
    return;
  if (const auto total = round_.total()) {
    finish_retry(*total);
    return;
  }
  retrying_ = retrying::no;
  retries_.finish({.held_after = 1}, now_); // Nothing is known, so some may be held.
  retry_rested_at_ = now_ + rest_after_setback;
}

void coordinator::finish_retry(const retry_report& report) {
  retries_.finish(report, now_);
  rechecks_.finish(report, now_);
  if (report.repaired > 0)
    retries_.hurry();
  if (report.was_early)
    retry_rested_at_ = now_ + rest_after_setback;
  note_held(report.held_after);
  const bool was_last = std::exchange(retrying_, retrying::no) == retrying::last;
  // Stopping would only keep rechecks from ending by themselves.
  const std::int64_t lasting = rows_held_ - (terms_.recheck_grace ? report.rechecks : 0);
  if (lasting > terms_.max_held && !stopping_) {
    failures_.push_back(too_many_held(lasting, terms_.max_held));
    stop();
  }
  // Other nodes may keep held rows moving for ever, so a node that is asked to stop tries once.
  if (was_last && is_drained() &&
      (stopping_ || (!report.moved() && (!may_recheck() || rechecks_.is_spent()))))
    end();
}

void coordinator::found_ends(const std::optional<extent_map>& ends) {
  if (std::exchange(asking_for_ends_, asker::nobody) == asker::newcomers) {
    newcomers_.note_ends(ends, now_);
    return;
  }
  rechecks_.note_ends(ends, now_);
  const auto is_further = [&](const auto& entry) {
    const auto known = terms_.ends->find(entry.first);
    return known == terms_.ends->end() || entry.second.end > known->second.end;
  };
  if (!ends || !terms_.ends || std::ranges::none_of(*ends, is_further) ||
      ++extensions_ > max_extensions)
    return;
  terms_.ends = ends;
  claims_.errands(0).doubt(); // Only a new claim brings a new reading.
}

void coordinator::set_back(const setback& trouble) {
  troubles_.note(trouble.target, trouble.sink, trouble.what, now_);
  if (trouble.cause == outage::kind::disconnected)
    claims_.errands(trouble.target).doubt();
  if (trouble.during == setback::task::progress)
    claims_.errands(trouble.target).failed(now_);
  else if (trouble.during == setback::task::retry)
    retried(trouble.target, std::nullopt);
}

void coordinator::stop() {
  keep_halts(); // The ledger forgets them if their claims end, and now nothing reads them again.
  if (!std::exchange(stopping_, true))
    last_movement_ = now_;
}

void coordinator::fail(diagnostic problem) {
  if (ended_)
    return;
  failures_.push_back(std::move(problem));
  books_.write_off();
  end();
}

run_status coordinator::status() const {
  const auto trouble = troubles_.lasting();
  return {.counts = books_.counts(),
          .rows_held = rows_held_,
          .blocked = trouble ? trouble->what : "",
          .in_flight_bytes = books_.in_flight_bytes(),
          .ended = ended_,
          .failures = failures_,
          .statements = statements_,
          .unfit = unfit_,
          .claims = last_claims_,
          .member = reporter_.member()};
}

void coordinator::watch_targets() {
  for (target_id on = 0; on < terms_.targets.size(); ++on)
    troubles_.note_waiting(on, books_.awaits(on), claims_.errands(on).busy_since(), now_);
  if (const auto news = troubles_.take_news(now_))
    crew_->inform(*news);
}

/// Whoever gets the partitions then replays nothing. If this takes too long, the source hands them
/// back by itself, and the next claim fences what is still in flight.
void coordinator::advance_handover() {
  if (handover_ == handover::draining &&
      ((books_.idle() && claims_.is_current()) || troubles_.lasting())) {
    handover_ = handover::done;
    crew_->hand_back();
  }
}

void coordinator::advance_newcomers() {
  if (asking_for_ends_ == asker::nobody && newcomers_.wants_ends(now_)) {
    if (terms_.ends) { // No message before these ends can follow one that is beyond them.
      newcomers_.note_ends(terms_.ends, now_);
    } else {
      asking_for_ends_ = asker::newcomers;
      crew_->find_ends();
    }
  }
  for (reading& wanted : newcomers_.release(claims_.stored()))
    if (books_.stands(wanted.owner))
      crew_->read({std::move(wanted)});
  for (const partition_id& partition : newcomers_.waiting())
    inform_once(
        fmt::format("{} is new, and waits for the earlier messages of the partitions before it; "
                    "that keeps each row's order only if their number was multiplied",
                    to_string(partition)));
  if (terms_.ends && !stopping_ && newcomers_.is_stuck(claims_.stored())) {
    failures_.push_back({.what = "a new partition waits for an older one that is stopped",
                         .effect = "none of its messages is applied",
                         .fix = "cure what stops the older one, and run again"});
    stop();
  }
}

void coordinator::inform_once(const std::string& notice) {
  if (notices_.insert(notice).second)
    crew_->inform(notice);
}

void coordinator::fence(const std::set<claim_ptr>& replaced) {
  std::vector<claim_ptr> ordered{replaced.begin(), replaced.end()};
  std::ranges::sort(ordered, {}, &claim::partition); // Not by address, so that a seed replays.
  for (const claim_ptr& owner : ordered)
    fence(owner);
}

void coordinator::fence(const claim_ptr& owner) {
  if (!books_.end_claim(owner))
    return;
  if (!terms_.shares_partitions) {
    fail(taken_over(owner->partition));
    return;
  }
  crew_->inform(fmt::format("{} was claimed by another node, rewound or restored",
                            to_string(owner->partition)));
  crew_->stop_reading(owner);
  claims_.hold_claims(now_);
}

/// Most holds end by themselves within moments, and are not worth a line.
void coordinator::note_held(std::int64_t rows) {
  if (std::exchange(rows_held_, rows) == 0) {
    held_report_due_ = now_ + first_held_report;
  } else if (rows > 0 && now_ >= held_report_due_) {
    held_report_due_ = now_ + later_held_reports;
    crew_->inform(fmt::format("rows held: {}; `penstock held list` says why", rows));
  }
}

bool coordinator::may_recheck() const {
  const auto is_stopped = [&](const auto& entry) {
    return !entry.second.stopped.empty() && terms_.ends->contains(entry.first);
  };
  return terms_.recheck_grace && !stopping_ &&
         (!terms_.ends ||
          (extensions_ <= max_extensions && std::ranges::none_of(claims_.stored(), is_stopped)));
}

void coordinator::advance_rechecks() {
  if (!may_recheck())
    return;
  if (asking_for_ends_ == asker::nobody && rechecks_.wants_ends(now_)) {
    asking_for_ends_ = asker::rechecks;
    crew_->find_ends();
  }
  if (rechecks_.note_progress(claims_.stored()))
    retries_.hurry();
}

void coordinator::advance_retries(bool drained) {
  if (retrying_ != retrying::no || now_ < retry_rested_at_)
    return;
  const bool is_last = drained && !(may_recheck() && rechecks_.is_waiting());
  auto scope = is_last ? retry_scope{} : retries_.start(now_);
  if (!scope)
    return;
  // A run with an end leaves its rechecks until then, since each round may move that end.
  if (may_recheck() && !scope->written_tables && (is_last || !terms_.ends))
    rechecks_.fill(*scope);
  retrying_ = is_last ? retrying::last : retrying::routine;
  round_.start(*scope);
}

void coordinator::give_up_if_stalled() {
  const bool only_retrying = is_drained() && !troubles_.lasting();
  if (stopping_ && !only_retrying && now_ > last_movement_ + patience_when_stopping)
    fail({.what = fmt::format("the target took nothing for {} s while the job was stopping",
                              patience_when_stopping.count()),
          .effect = "the changes in flight are not written; the next run reads them again",
          .fix = "run again once the target takes writes"});
}

bool coordinator::has_read_enough() const {
  return stopping_ || (terms_.ends && assigned_ && books_.reached(*terms_.ends, claims_.stored()));
}

bool coordinator::is_drained() const {
  return books_.idle() && has_read_enough() && claims_.is_current();
}

void coordinator::keep_halts() {
  for (diagnostic& problem : books_.halts())
    if (std::ranges::count(failures_, problem) == 0)
      failures_.push_back(std::move(problem));
}

void coordinator::end() {
  ended_ = true;
  keep_halts();
  if (!terms_.ends || !failures_.empty())
    return;
  for (const auto& [partition, point] : claims_.stored())
    if (!point.stopped.empty() && terms_.ends->contains(partition))
      failures_.push_back(stopped_elsewhere(partition, point));
}

} // namespace penstock
