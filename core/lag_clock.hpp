#pragma once

#include "core/partition.hpp"

#include <chrono>
#include <deque>
#include <map>

namespace penstock {

/// Tells how long a checkpoint's next message has waited, from when each partition was seen to end
/// where. It needs no time in the messages, and errs towards too little.
class lag_clock {
public:
  /// Since 1970.
  using moment = std::chrono::milliseconds;

  /// The partitions ended here at that time. Times must not fall.
  void note(const extent_map& ends, moment at);

  /// Of the partition that is furthest behind.
  [[nodiscard]] moment lag(const checkpoint_map& reached, moment now) const;

private:
  struct sighting {
    std::int64_t end = 0;
    moment at{};
  };

  /// Each has a higher end than the one before.
  std::map<partition_id, std::deque<sighting>> seen_;
};

} // namespace penstock
