#pragma once

#include "core/claim_keeper.hpp"
#include "core/crew.hpp"
#include "core/ledger.hpp"
#include "core/newcomer_gate.hpp"
#include "core/node_reporter.hpp"
#include "core/recheck_schedule.hpp"
#include "core/retry_round.hpp"
#include "core/retry_schedule.hpp"
#include "core/run_status.hpp"
#include "core/trouble_watch.hpp"

#include <chrono>
#include <functional>
#include <optional>

namespace penstock {

struct run_terms {
  /// If set, the run ends once the whole job has reached these.
  std::optional<extent_map> ends;
  /// As `source::is_shared`.
  bool shares_partitions = true;
  std::int64_t max_held = 0;
  /// How long the producer may take to publish on one partition what came before a message on
  /// another. Nothing if there is no source to recheck rows with.
  std::optional<std::chrono::milliseconds> recheck_grace;
  std::size_t max_message_bytes = default_message_limit;
  std::int64_t budget_bytes = std::int64_t{48} << 20U;
  /// Their names.
  std::vector<std::string> targets = {"default"};
  /// What every report of this node starts from.
  node_report identity;
};

/// Decides what a node does next, from its first claim to its last retry. Tell it the time before
/// each event, and call `advance` after.
class coordinator {
public:
  using time_point = std::chrono::steady_clock::time_point;

  coordinator(run_terms terms, crew& hands, std::function<std::int64_t()> new_token);
  coordinator(const coordinator&) = delete;
  coordinator& operator=(const coordinator&) = delete;

  void set_time(time_point now) { now_ = now; }
  void advance();

  void arrived(arrivals news);
  void unpacked(const manifest& summary);
  void settled(const receipt& paid);
  void claimed(target_id on, const std::vector<claimed_progress>& starts);
  void saved(target_id on, const save_report& report);
  void announced(target_id on) { claims_.errands(on).announced(); }
  /// The report is nothing after a setback.
  void retried(target_id on, std::optional<retry_report> report);
  void found_ends(const std::optional<extent_map>& ends);
  void set_back(const setback& trouble);
  void recovered(target_id on, std::size_t sink) { troubles_.clear(on, sink); }

  /// Reads no more, finishes what is in flight, and ends.
  void stop();
  /// Ends at once. What is in flight will be read again.
  void fail(diagnostic problem);

  [[nodiscard]] bool has_ended() const { return ended_; }
  [[nodiscard]] run_status status() const;

private:
  enum class retrying : std::uint8_t { no, routine, last };

  enum class handover : std::uint8_t { no, draining, done };
  enum class asker : std::uint8_t { nobody, rechecks, newcomers };

  void take_assignment(const std::vector<partition_id>& share);
  [[nodiscard]] reading reading_for(const claim_ptr& owner, const ledger::starts& starts) const;
  void fence(const std::set<claim_ptr>& replaced);
  void fence(const claim_ptr& owner);
  void inform_once(const std::string& notice);
  void finish_retry(const retry_report& report);
  void advance_handover();
  void advance_newcomers();
  void watch_targets();
  void note_held(std::int64_t rows);
  void advance_rechecks();
  [[nodiscard]] bool may_recheck() const;
  void advance_retries(bool drained);
  void give_up_if_stalled();
  [[nodiscard]] bool has_read_enough() const;
  [[nodiscard]] bool is_drained() const;
  void keep_halts();
  void end();

  run_terms terms_;
  crew* crew_;
  ledger books_;
  claim_keeper claims_;
  retry_schedule retries_;
  retry_round round_;
  recheck_schedule rechecks_;
  newcomer_gate newcomers_;
  trouble_watch troubles_;
  node_reporter reporter_;

  time_point now_;
  time_point last_movement_;
  time_point retry_rested_at_;
  time_point held_report_due_;
  retrying retrying_ = retrying::no;
  handover handover_ = handover::no;
  /// One at a time, so that nobody takes an answer from before the question.
  asker asking_for_ends_ = asker::nobody;
  bool polling_ = false;
  bool assigned_ = false;
  bool stopping_ = false;
  bool ended_ = false;
  bool awaits_target_ = false;
  int extensions_ = 0;
  std::int64_t rows_held_ = 0;
  std::set<std::string> notices_;
  std::vector<diagnostic> failures_;
  std::vector<std::string> statements_;
  target_id unfit_ = 0;
  std::vector<claim_ptr> last_claims_;
};

} // namespace penstock
