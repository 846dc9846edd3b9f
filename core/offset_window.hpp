#pragma once

#include "core/parcel.hpp"
#include "core/partition.hpp"

#include <cstdint>
#include <map>
#include <optional>

namespace penstock {

/// Finds where one partition may resume while its changes are settled out of order.
class offset_window {
public:
  explicit offset_window(std::optional<position> start = {}, gate passage = {})
      : resume_at_{start}, passage_{std::move(passage)} {}

  /// Ids must rise.
  void open(parcel_id id, position next) { parcels_[id].next = next; }

  /// The parcel turned out to have this many changes, and to leave the gate so.
  void count(parcel_id id, std::int64_t changes, const gate& passage = {});

  /// Nothing from `at` onwards, in this parcel or a later one, will be applied.
  void cut(parcel_id id, position at);

  /// Does nothing for a parcel that is not open.
  void settle(parcel_id id, std::int64_t changes);

  [[nodiscard]] bool empty() const { return parcels_.empty(); }
  [[nodiscard]] const std::optional<position>& resume_at() const { return resume_at_; }
  [[nodiscard]] const gate& passage() const { return passage_; }
  /// It never falls, although parcels from before it come for the sake of another target.
  [[nodiscard]] std::int64_t floor() const { return resume_at_ ? resume_at_->offset : 0; }

private:
  struct open_parcel {
    position next;
    std::int64_t unsettled = 0;
    bool counted = false;
    gate passage;
  };

  std::map<parcel_id, open_parcel> parcels_; // Bounded by the byte budget.
  std::optional<position> resume_at_;
  gate passage_;
};

} // namespace penstock
