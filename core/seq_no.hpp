#pragma once

#include "core/partition.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace penstock {

/// The version of a row in a store without transactions. It rises with every write of the row.
///
/// Its upper 15 bits are the job's epoch, and the lower 48 come from a message's offset. A source's
/// own positions would not do: they repeat within a snapshot or a compressed transaction, and fall
/// at a failover. Where the offset gives too little, as on a new partition, a write takes the
/// stored version plus one, and `stamp` tells whether it is due.
using seq_no = std::int64_t;

constexpr seq_no no_version = -1;
constexpr std::int64_t max_epoch = (1 << 15) - 1;
constexpr int offset_bits = 48;

[[nodiscard]] constexpr std::int64_t epoch_of(seq_no version) {
  return version < 0 ? 0 : version >> offset_bits;
}

/// Which message a row last had.
struct stamp {
  /// Stands for a partition within an epoch. Zero for none.
  std::uint64_t line = 0;
  std::int64_t offset = 0;

  /// Whether the row has had that message too.
  [[nodiscard]] bool covers(const stamp& other) const {
    return line != 0 && line == other.line && offset >= other.offset;
  }
  bool operator==(const stamp&) const = default;
};

/// `LINE@OFFSET`, a stored format. Any other text gives no stamp.
[[nodiscard]] std::string to_string(const stamp& given);
[[nodiscard]] stamp parse_stamp(std::string_view text);

/// A job's reading of its stream, from its first start or its last rewind.
struct epoch {
  std::int64_t number = 1;
  /// Random, so that no other job or epoch has its lines.
  std::int64_t salt = 0;

  /// Below that of every other write.
  [[nodiscard]] seq_no of_copy() const { return number << offset_bits; }
  /// Throws `failure` for an offset that has too many bits. `no_offset` gives the least after a
  /// copy's.
  [[nodiscard]] seq_no at(std::int64_t offset) const;
  [[nodiscard]] std::uint64_t line_of(const partition_id& partition) const;
};

} // namespace penstock
