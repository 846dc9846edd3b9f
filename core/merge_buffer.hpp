#pragma once

#include "core/affinity.hpp"
#include "core/change.hpp"
#include "core/receipt.hpp"
#include "core/text.hpp"

#include <absl/container/flat_hash_map.h>

#include <list>
#include <string_view>
#include <vector>

namespace penstock {

struct batch_limits {
  std::size_t changes = 2000;
  std::int64_t bytes = std::int64_t{2} << 20U;
};

/// One table's waiting changes. It merges those of one row, and deals the rest out to lanes, a
/// batch at a time, so that no row key or unique value is ever in flight in two lanes.
/// The longer the lanes take, the more it merges.
class merge_buffer {
public:
  merge_buffer(std::size_t lanes, batch_limits limits, target_id home = 0)
      : lanes_(lanes), limits_{limits}, home_{home} {}

  /// The receipt settles the changes that were merged into waiting ones.
  [[nodiscard]] receipt add(std::vector<change> arrivals);

  /// Changes that may go now, one for each row: the oldest, in sweeps of key order under backlog.
  /// None while the lane is busy, or while another is and too few wait to be worth a transaction.
  [[nodiscard]] std::vector<change> take(std::size_t lane);

  /// Call it now and then while changes wait. If no lane has answered between two calls, the busy
  /// ones may be stuck, and the next changes go to another however few they are.
  void note_delay() { ++delays_; }

  /// The lane has answered for what it took.
  void release(std::size_t lane);

  [[nodiscard]] bool empty() const { return waiting_.empty(); }

private:
  struct lane_state {
    bool busy = false;
    key_set keys;
  };

  [[nodiscard]] bool is_worth_a_lane() const;
  void begin_sweep_if_due();
  [[nodiscard]] bool in_flight(const change& entry) const;
  void unindex(const change& entry);

  std::list<change> waiting_;
  std::int64_t waiting_bytes_ = 0;
  int delays_ = 0;
  /// How many more changes are to be taken before those that follow are put into order.
  std::size_t left_in_sweep_ = 0;
  /// Each row's newest waiting change, by a view of that change's own key.
  absl::flat_hash_map<std::string_view, change*, text_hash, std::equal_to<>> newest_;
  std::vector<lane_state> lanes_;
  batch_limits limits_;
  target_id home_;
};

} // namespace penstock
