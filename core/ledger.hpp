#pragma once

#include "core/offset_window.hpp"
#include "core/parcel.hpp"
#include "core/partition.hpp"
#include "core/receipt.hpp"
#include "core/unpacker.hpp"

#include <functional>
#include <map>
#include <vector>

namespace penstock {

/// A node's books: the partitions that it was given, its claims on them, how far each is settled
/// on each target, and the bytes in flight. Work under a claim that has ended needs no recall: the
/// target fences it, or takes it harmlessly, and here it only returns its bytes.
class ledger {
public:
  /// By target. Nothing where it has no checkpoint.
  using starts = std::vector<std::optional<position>>;

  explicit ledger(std::int64_t budget_bytes, std::size_t targets = 1)
      : targets_{targets}, budget_bytes_{budget_bytes} {}

  /// Replaces the node's partitions. All start unclaimed.
  void assign(const std::vector<partition_id>& partitions);

  /// Makes a new claim for each unclaimed partition, to be written to every target.
  void draft_claims(const std::function<std::int64_t()>& new_token);
  /// Those that this target has yet to take.
  [[nodiscard]] std::vector<claim_ptr> drafts(target_id on) const;
  /// The target took the claim. Once all have, this returns where each resumes.
  std::optional<starts> begin(target_id on, const claimed_progress& start);
  [[nodiscard]] bool stands(const claim_ptr& owner) const;
  /// Returns false if the claim had ended already.
  bool end_claim(const claim_ptr& owner);
  /// Returns them.
  std::vector<claim_ptr> end_all_claims();

  /// Numbers and charges the parcel. Returns false if it must be dropped.
  [[nodiscard]] bool admit(parcel& arrival);
  /// Returns whether this stopped a partition.
  bool record(const manifest& summary);
  /// Leaves `paid.fenced` to the caller.
  void record(const receipt& paid);

  /// Uncounts the changes in flight. Whoever reads them again counts them.
  void write_off() { counts_.read = counts_.settled(); }

  /// One entry for each claim that the target has taken.
  [[nodiscard]] std::vector<claimed_progress> progress(target_id on) const;
  /// Whether one of those has passed a cut-over's marker since `earlier`. Writers wait for that.
  [[nodiscard]] bool has_passed_marker(target_id on,
                                       std::span<const claimed_progress> earlier) const;

  /// Whether a checkpoint waits for that target.
  [[nodiscard]] bool awaits(target_id on) const;
  [[nodiscard]] std::vector<partition_id> partitions() const;
  /// Why partitions are stopped.
  [[nodiscard]] std::vector<diagnostic> halts() const;
  [[nodiscard]] const tally& counts() const { return counts_; }

  [[nodiscard]] bool has_credit() const { return in_flight_bytes_ < budget_bytes_; }
  [[nodiscard]] std::int64_t in_flight_bytes() const { return in_flight_bytes_; }
  [[nodiscard]] bool idle() const { return in_flight_bytes_ == 0; }
  [[nodiscard]] std::size_t size() const { return partitions_.size(); }

  /// Whether this node has read its partitions to their ends or stops, and `stored` shows that
  /// every other partition has been brought there too.
  [[nodiscard]] bool reached(const extent_map& ends, const checkpoint_map& stored) const;

private:
  struct account {
    claim_ptr owner;
    bool at_end = false;
    /// Of the targets that have taken the claim.
    std::map<target_id, offset_window> windows;
    /// That of the target that is furthest behind.
    gate first_gate;
    std::optional<diagnostic> stopped;

    [[nodiscard]] bool is_settled() const;
  };

  [[nodiscard]] account* find(const claim_ptr& owner);

  std::map<partition_id, account> partitions_;
  std::size_t targets_;
  parcel_id last_parcel_ = 0;
  std::int64_t budget_bytes_;
  std::int64_t in_flight_bytes_ = 0;
  tally counts_;
};

} // namespace penstock
