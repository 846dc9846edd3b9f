#pragma once

#include "core/parcel.hpp"
#include "core/reading.hpp"

#include <chrono>
#include <map>
#include <optional>
#include <vector>

namespace penstock {

/// When a topic gets more partitions, keys move to them while their earlier changes may still wait
/// on the old ones. So a partition that is new to the job waits, from its first message, until
/// its elders have reached the ends that they had then.
class newcomer_gate {
public:
  using time_point = std::chrono::steady_clock::time_point;

  /// For every reading that is ordered.
  void note(const reading& wanted, bool is_new);
  /// If so, drop the parcel and end its reading: `release` returns that.
  [[nodiscard]] bool stops(const parcel& arrival);

  /// True once for each question, and again if the answer was nothing.
  [[nodiscard]] bool wants_ends(time_point now);
  void note_ends(const std::optional<extent_map>& ends, time_point now);
  [[nodiscard]] std::vector<reading> release(const checkpoint_map& stored);
  void clear() { newcomers_.clear(); }

  /// Those that wait for elders.
  [[nodiscard]] std::vector<partition_id> waiting() const;
  /// Whether one of them waits for an elder that is stopped.
  [[nodiscard]] bool is_stuck(const checkpoint_map& stored) const;

private:
  enum class stage : std::uint8_t { empty, stopped, asking, waiting };

  struct newcomer {
    reading wanted;
    stage reached = stage::empty;
    extent_map elders;
  };

  std::map<partition_id, newcomer> newcomers_;
  time_point ends_due_;
};

} // namespace penstock
