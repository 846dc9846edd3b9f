#include "core/receipt.hpp"

#include "core/assert.hpp"

namespace penstock {

tally& tally::operator+=(const tally& more) {
  read += more.read;
  written += more.written;
  merged += more.merged;
  filtered += more.filtered;
  held += more.held;
  stale += more.stale;
  return *this;
}

receipt make_receipt(const batch& done, const outcomes& results) {
  PENSTOCK_ASSERT(done.changes.size() == results.size());
  receipt paid{.target = done.destination->home, .touched = done.destination};
  for (std::size_t index = 0; index < results.size(); ++index) {
    const change& entry = done.changes[index];
    paid.freed_bytes += entry.cost_bytes();
    if (results[index] == outcome::fenced) {
      paid.fenced.insert(entry.owner);
      --paid.counts.read; // Whoever reads it again counts it.
      continue;
    }
    paid.has_rechecks = paid.has_rechecks || entry.needs_recheck;
    ++paid.settled[{entry.parcel, entry.owner}];
    ++(results[index] == outcome::held ? paid.counts.held : paid.counts.written);
    paid.counts.stale += results[index] == outcome::stale ? 1 : 0;
  }
  return paid;
}

} // namespace penstock
