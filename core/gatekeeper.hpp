#pragma once

#include "core/bucketing.hpp"
#include "core/event.hpp"
#include "core/ownership.hpp"
#include <optional>

namespace penstock {

/// Penstock's own tables are in this database, and no rule reaches them.
constexpr std::string_view own_database = "_penstock";

/// A change to a row of `_penstock.markers`.
struct marker {
  /// One below zero is written as a transaction of Penstock's begins, and removed as it ends.
  std::int64_t slot = 0;
  bool is_removed = false;
  std::int64_t epoch = 0;
  /// New with each write.
  std::int64_t nonce = 0;
  /// An `ownership`.
  std::string record;
};

/// Nothing unless the event is a marker for that side of that pair. Throws `failure`.
[[nodiscard]] std::optional<marker> read_marker(const event& given, decoder& format,
                                                const sync_role& of);

/// Decides which changes of a partition count, by their place among its markers. No clock and no
/// table of owners could tell an echo from a user's write.
class gatekeeper {
public:
  enum class ruling : std::uint8_t {
    applies,
    stray,   ///< Its bucket was paused, so it is only noted, for a recheck.
    foreign, ///< The other side owns it: an echo, or a write on the wrong side.
  };

  /// `source` is that of the server whose changes these are.
  gatekeeper(sync_role source, gate start) : source_{std::move(source)}, gate_{std::move(start)} {}

  /// For every event, in order.
  void note(const event& given, decoder& format, std::int64_t offset);
  [[nodiscard]] ruling judge(const bucketing& terms, const bucket& rows);

  [[nodiscard]] const gate& now() const { return gate_; }
  /// A message counts whole or not at all.
  void go_back_to(gate earlier) { gate_ = std::move(earlier); }

private:
  sync_role source_;
  gate gate_;
};

} // namespace penstock
