#pragma once

#include "core/parcel.hpp"
#include "core/partition.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace penstock {

/// What to read of one partition, and under which claim.
struct reading {
  claim_ptr owner;
  /// Nothing for the earliest message.
  std::optional<position> from;
  /// The offset to stop before. Nothing to follow the partition for ever.
  std::optional<std::int64_t> end;
  /// A larger message is cut to one byte more than this, which is enough to be refused.
  std::size_t max_message_bytes = default_message_limit;
  /// Where targets that are further on resume. The source checks these as it checks `from`.
  std::vector<position> ahead;
};

struct arrivals {
  /// In order within each partition, and read before any new `assignment` took effect.
  std::vector<parcel> parcels;
  /// If set, it replaces the node's partitions and has ended every reading, even of those it keeps.
  std::optional<std::vector<partition_id>> assignment;
  /// With an assignment: what the group calls this node, if there is a group.
  std::string member;
  /// Every reading has ended, and the partitions stay this node's for a moment, or until it hands
  /// them back.
  bool recalled = false;
  /// Why nothing can be read now, if that is so.
  std::string trouble;
};

} // namespace penstock
