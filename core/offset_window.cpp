#include "core/offset_window.hpp"

namespace penstock {

void offset_window::count(parcel_id id, std::int64_t changes, const gate& passage) {
  if (const auto found = parcels_.find(id); found != parcels_.end()) {
    found->second.counted = true;
    found->second.passage = passage;
  }
  settle(id, -changes);
}

void offset_window::cut(parcel_id id, position at) {
  parcels_.at(id).next = at;
  parcels_.erase(parcels_.upper_bound(id), parcels_.end());
}

void offset_window::settle(parcel_id id, std::int64_t changes) {
  const auto found = parcels_.find(id);
  if (found == parcels_.end())
    return;
  found->second.unsettled -= changes;
  while (!parcels_.empty()) {
    const open_parcel& oldest = parcels_.begin()->second;
    if (!oldest.counted || oldest.unsettled != 0)
      break;
    if (oldest.next.offset > floor()) {
      resume_at_ = oldest.next;
      passage_ = oldest.passage;
    }
    parcels_.erase(parcels_.begin());
  }
}

} // namespace penstock
