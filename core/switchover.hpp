#pragma once

#include "core/diagnostic.hpp"
#include "core/move_entry.hpp"
#include <optional>

namespace penstock {

/// Another process has written to the audit trail, or a later marker. This one must do no more.
class overtaken : public failure {
public:
  overtaken();
};

/// Those who do what a `switchover` decides. Any call may throw `failure`.
class switch_crew {
public:
  enum class hook : std::uint8_t { stop, publish, resume };

  virtual ~switch_crew() = default;

  /// Throws `overtaken` if its sequence number is taken.
  virtual void record(const move_entry& entry) = 0;

  /// On each server of the side, in one transaction there: waits for the writers of the buckets
  /// that close, and writes the table of owners and the markers. Throws `overtaken` if a server
  /// has a later epoch.
  virtual void announce(sync_side on, const ownership& state) = 0;
  /// The same on those that answer. Returns whether all did.
  virtual bool try_to_announce(sync_side on, const ownership& state) = 0;
  /// Until every checkpoint of the job that reads the side has passed a marker of that epoch.
  /// Returns whether a paused bucket was written before it.
  [[nodiscard]] virtual bool await_marker(sync_side of, std::int64_t epoch) = 0;

  /// Starts the reverse job, unless it runs.
  virtual void start_jobs(const move_entry& move) = 0;
  /// All that can be checked while users write.
  virtual void check_ahead(const move_entry& move) = 0;
  /// With the buckets paused and drained: requires nothing held and nothing different, and
  /// advances the id counters.
  virtual void check_at_rest(const move_entry& move) = 0;
  /// `owner` is the side that is to have the buckets.
  virtual void run(hook which, const move_entry& move, sync_side owner) = 0;

  /// Until the reverse job has applied all that its stream has.
  virtual void drain_reverse() = 0;
  /// Fences the reverse job, and gives its checkpoints this state without a marker.
  virtual void cut_off_reverse(const ownership& state) = 0;
};

/// Moves buckets from one side to the other. A side opens only after the other has closed, every
/// checkpoint has passed that, and the decision is stored. Until then, whoever comes next aborts.
class switchover {
public:
  /// `last` is the end of the audit trail.
  switchover(switch_crew& hands, move_entry last) : crew_{&hands}, last_{std::move(last)} {}

  /// Finishes or aborts what an earlier process has left.
  void recover();
  /// Requires that done. Returns why it aborted, if it did.
  [[nodiscard]] std::optional<diagnostic> move(sync_side to, bucket_set moving);
  /// Gives everything to the old side, whatever the new one does.
  void force_back();
  /// Those that this would move.
  [[nodiscard]] bucket_set forced_buckets() const;

  [[nodiscard]] const move_entry& last() const { return last_; }

private:
  void take(move_step step, std::string note = {});
  [[nodiscard]] ownership state(bucket_set paused = {}) const;
  void close_and_drain();
  void await_quiet(std::int64_t epoch);
  void commit();
  void finish();
  void abort(std::string why);
  void hand_over();
  void reopen(sync_side owner);

  switch_crew* crew_;
  move_entry last_;
};

} // namespace penstock
