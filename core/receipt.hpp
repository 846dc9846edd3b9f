#pragma once

#include "core/change.hpp"

#include <cstdint>
#include <map>
#include <set>

namespace penstock {

/// Row changes, each under its first outcome. A message with no row counts as one, filtered.
/// With nothing in flight, read = written + merged + filtered + held.
struct tally {
  std::int64_t read = 0;
  std::int64_t written = 0;
  std::int64_t merged = 0;
  std::int64_t filtered = 0;
  std::int64_t held = 0;
  /// Among those written.
  std::int64_t stale = 0;

  [[nodiscard]] std::int64_t settled() const { return written + merged + filtered + held; }

  tally& operator+=(const tally& more);
  bool operator==(const tally&) const = default;
};

struct parcel_ref {
  parcel_id id = 0;
  claim_ptr owner;

  auto operator<=>(const parcel_ref& other) const { return id <=> other.id; }
};

/// Tells the ledger which changes have left the pipeline.
struct receipt {
  target_id target = 0;
  /// How many changes of each parcel are settled.
  std::map<parcel_ref, std::int64_t> settled;
  std::set<claim_ptr> fenced;
  std::int64_t freed_bytes = 0;
  tally counts;
  /// The table that was written, if any.
  const table* touched = nullptr;
  bool has_rechecks = false;
};

[[nodiscard]] receipt make_receipt(const batch& done, const outcomes& results);

} // namespace penstock
