#pragma once

#include "core/backoff.hpp"
#include "core/crew.hpp"
#include "core/fencing.hpp"
#include "core/ledger.hpp"

#include <chrono>
#include <vector>

namespace penstock {

/// Keeps one target's tokens, checkpoints and heartbeat in step with the ledger, one errand at a
/// time, so that each errand knows how the last one ended.
///
/// A lost connection may be a failover to a replica that is behind, so it puts every claim in
/// doubt: no checkpoint is saved again until the partitions have been claimed and read anew.
class errand_runner {
public:
  using time_point = std::chrono::steady_clock::time_point;

  errand_runner(target_id on, ledger& books, crew& hands)
      : on_{on}, books_{&books}, crew_{&hands} {}

  /// Starts an errand if one is due. In a hurry, progress is saved as soon as it changes.
  void advance(time_point now, bool may_claim, bool in_a_hurry,
               const std::function<node_report()>& report);

  void claimed(const std::vector<claimed_progress>& starts);
  /// Call it after ending the claims that the answer shows to be fenced.
  void saved();
  /// The next heartbeat comes at once.
  void hurry_heartbeat() { heartbeat_due_ = {}; }
  void announced() { errand_ = errand::none; }
  void failed(time_point now);
  void doubt() { in_doubt_ = true; }

  /// When the errand that is unanswered began, if there is one.
  [[nodiscard]] std::optional<time_point> busy_since() const {
    return errand_ == errand::none ? std::nullopt : std::optional{free_at_};
  }

  /// Whether the target has all that the ledger knows.
  [[nodiscard]] bool is_current() const;

private:
  enum class errand : std::uint8_t { none, claim, save, confirm, announce };

  void start(errand kind) { errand_ = last_ = kind; }
  void note_offsets(const std::vector<claimed_progress>& stored);
  void save(errand kind, std::vector<claimed_progress> progress);

  target_id on_;
  ledger* books_;
  crew* crew_;
  errand errand_ = errand::none;
  errand last_ = errand::none;
  std::vector<claimed_progress> saving_;
  std::vector<claimed_progress> saved_;
  std::map<partition_id, std::int64_t> known_offsets_;
  bool in_doubt_ = false;
  backoff waits_{std::chrono::milliseconds{100}, std::chrono::seconds{2}};
  time_point rested_at_;
  time_point last_save_;
  time_point free_at_;
  time_point heartbeat_due_;
};

} // namespace penstock
