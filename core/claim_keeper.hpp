#pragma once

#include "core/errand_runner.hpp"

#include <functional>
#include <vector>

namespace penstock {

/// Decides when a node claims its partitions, and gathers what the targets answer. Each target has
/// its own errands, so one that is away holds up no other's checkpoints or heartbeats.
class claim_keeper {
public:
  using time_point = std::chrono::steady_clock::time_point;

  claim_keeper(std::size_t targets, ledger& books, crew& hands,
               std::function<std::int64_t()> new_token);

  /// As `errand_runner::advance`.
  void advance(time_point now, bool may_claim, bool in_a_hurry,
               const std::function<node_report()>& report);

  [[nodiscard]] errand_runner& errands(target_id on) { return errands_.at(on); }
  void claimed(target_id on, const std::vector<claimed_progress>& starts);
  /// Call it after ending the claims that the report shows to be fenced.
  void saved(target_id on, const save_report& report);
  /// Gives the consumer group time to say that a fenced partition has moved.
  void hold_claims(time_point now);

  /// Whether every target has all that the ledger knows.
  [[nodiscard]] bool is_current() const;
  /// Of the whole job, over all targets, when they were last read.
  [[nodiscard]] const checkpoint_map& stored() const { return lowest_; }

private:
  ledger* books_;
  crew* crew_;
  std::function<std::int64_t()> new_token_;
  std::vector<errand_runner> errands_;
  std::vector<checkpoint_map> stored_;
  checkpoint_map lowest_;
  checkpoint_map published_;
  time_point claims_due_;
};

} // namespace penstock
