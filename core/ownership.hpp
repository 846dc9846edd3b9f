#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>

namespace penstock {

/// In a pair of jobs that sync both ways, one side owns each row, and only its changes count.

enum class sync_side : std::uint8_t { old_side, new_side };

/// The names are stored.
[[nodiscard]] constexpr std::string_view to_string(sync_side side) {
  return side == sync_side::old_side ? "old" : "new";
}
[[nodiscard]] constexpr sync_side opposite(sync_side side) {
  return side == sync_side::old_side ? sync_side::new_side : sync_side::old_side;
}

/// A server's place in a pair.
struct sync_role {
  /// The name of the forward job.
  std::string pair;
  sync_side side = sync_side::old_side;
  /// Whether Penstock's transactions there begin and end with a marker.
  bool colours = false;
};

/// Rows that change sides together.
struct bucket {
  /// That of the tables which have no buckets.
  static constexpr int rest = -1;

  std::string unit;
  int number = rest;

  auto operator<=>(const bucket&) const = default;
};

using bucket_set = std::set<bucket>;

/// Who owns the buckets, as a marker says.
struct ownership {
  /// Rises with each marker of a cut-over, so that a repeated or a late one changes nothing.
  std::int64_t epoch = 0;
  /// Those of the new side.
  bucket_set moved;
  /// Their owner has stopped writing.
  bucket_set paused;

  [[nodiscard]] sync_side owner_of(const bucket& rows) const {
    return moved.contains(rows) ? sync_side::new_side : sync_side::old_side;
  }
  [[nodiscard]] bool is_like(const ownership& other) const {
    return moved == other.moved && paused == other.paused;
  }
  bool operator==(const ownership&) const = default;
};

/// What the markers of a partition have said, up to some place in it.
struct gate {
  /// Null before the first.
  std::shared_ptr<const ownership> said;
  /// The offset after the last that changed anything.
  std::int64_t since = 0;
  /// Within one of Penstock's own transactions.
  bool is_coloured = false;
  /// A paused bucket has been written.
  bool has_strays = false;

  [[nodiscard]] const ownership& state() const;
  [[nodiscard]] std::int64_t epoch() const { return state().epoch; }
  bool operator==(const gate& other) const {
    return epoch() == other.epoch() && is_coloured == other.is_coloured &&
           has_strays == other.has_strays;
  }
};

/// `main:0,main:1`.
[[nodiscard]] std::string to_string(const bucket_set& buckets);

/// JSON, and a stored format. Reading throws `failure`.
[[nodiscard]] std::string encode(const ownership& state);
[[nodiscard]] ownership decode_ownership(std::string_view stored);

} // namespace penstock
