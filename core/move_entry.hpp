#pragma once

#include "core/ownership.hpp"
#include <chrono>
#include <optional>

namespace penstock {

/// In their order. The names are stored.
enum class move_step : std::uint8_t {
  begun,
  stopping,
  draining,
  sealing,
  committed,
  done,
  aborting,
  aborted
};

[[nodiscard]] std::string_view to_string(move_step step);
[[nodiscard]] std::optional<move_step> parse_move_step(std::string_view name);

/// A line of a pair's audit trail. It is written before its step, and the last one tells a new
/// process all that it needs.
struct move_entry {
  /// From one, with no gap. It is also the epoch of the step's markers.
  std::int64_t sequence = 0;
  move_step step = move_step::done;
  sync_side to = sync_side::new_side;
  bucket_set moving;
  /// Those that the new side owns.
  bucket_set moved;
  /// The new side was not asked, and may still take itself for their owner.
  bool is_forced = false;
  std::string note;
  /// The host and the process.
  std::string by;
  /// Since 1970, by the server's clock.
  std::chrono::milliseconds at{};

  [[nodiscard]] sync_side from() const { return opposite(to); }
  [[nodiscard]] bool is_finished() const {
    return step == move_step::aborted || (step == move_step::done && !is_forced);
  }
};

} // namespace penstock
