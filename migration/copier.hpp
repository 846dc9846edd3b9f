#pragma once

#include "migration/inquiry.hpp"
#include "migration/scan_progress.hpp"
#include "migration/table_turns.hpp"
#include "migration/verification.hpp"
#include "state/verify_journal.hpp"

#include <atomic>
#include <optional>
#include <set>

namespace penstock {

/// Copies the sources' rows to one target, in the ways that core/loading.hpp describes.
class copier {
public:
  /// It takes over the inquiry's pairs. With `replaces`, it also removes what the sources lack.
  copier(inquiry& asked, verify_journal& journal, bool replaces);

  /// Takes up an earlier copy, if that may be. If not, it throws `failure` for a table that has
  /// rows and is not to be replaced. Changes nothing in the target.
  void plan(bool may_resume);

  /// Requires the target prepared, with checkpoints if the job has a stream. It claims these
  /// partitions; with nothing, it leaves them to the nodes that have them.
  void run(const std::optional<extent_map>& partitions, verify_gauge& gauge);

  /// By pair: `source` counts the rows that were read for it, and `target` those that were removed.
  [[nodiscard]] const std::vector<row_counts>& rows() const { return progress_.rows; }
  [[nodiscard]] bool has_resumed() const { return has_resumed_; }
  /// Whether the copy that it took up had nothing left to do.
  [[nodiscard]] bool was_finished() const { return was_finished_; }
  [[nodiscard]] bool was_careful() const { return is_careful_; }

private:
  [[nodiscard]] bool has_rows(const table_pair& pair);
  [[nodiscard]] std::optional<scan_progress> recall();
  void claim_all(const extent_map& partitions);
  void settle_held_rows();

  /// These run on the workers' threads.
  [[nodiscard]] sighting load(both_sides& sides, const chunk& part);
  [[nodiscard]] static sighting sweep(both_sides& sides, const chunk& part);

  inquiry* asked_;
  verify_journal* journal_;
  bool replaces_;
  scan_progress progress_;
  bool has_resumed_ = false;
  bool was_finished_ = false;

  std::set<claim_ptr> claims_;
  /// Those for which two source tables may have one key.
  std::set<const table*> contested_;
  table_turns turns_;
  std::atomic<bool> is_careful_ = false;
};

} // namespace penstock
