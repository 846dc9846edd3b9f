#pragma once

#include "core/diagnostic.hpp"
#include "core/partition.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// A larger message stops its partition, unless the job has another limit.
constexpr std::size_t default_message_limit = std::size_t{64} << 20U;

using parcel_id = std::uint64_t;

/// Consecutive messages of one partition. Progress is tracked by parcel, not by message.
struct parcel {
  struct message {
    position at;
    /// A copy, so that no buffer of the source stays pinned.
    std::string payload;
  };

  claim_ptr owner;
  /// Given by the ledger.
  parcel_id id = 0;
  /// Also given by the ledger: for each target, the offset before which it wants no message.
  std::vector<std::int64_t> floors;
  /// Also given by the ledger: as it was where the claim's reading began.
  gate first_gate;
  std::vector<message> messages;
  /// Where reading resumes once these messages are settled.
  position next;
  /// The end that the reader was asked to stop at has been reached.
  bool at_end = false;
  /// Why the source cannot read beyond `next`.
  std::optional<diagnostic> problem;
  /// The problem is that messages are gone, so the other partitions must not go on either.
  bool has_gap = false;

  void add(position at, std::string_view payload) {
    messages.push_back({at, std::string{payload}});
  }

  [[nodiscard]] std::int64_t cost_bytes() const {
    std::size_t bytes = sizeof(parcel) + (messages.capacity() * sizeof(message));
    for (const message& entry : messages)
      bytes += entry.payload.size();
    return static_cast<std::int64_t>(bytes);
  }
};

} // namespace penstock
