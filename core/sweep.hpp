#pragma once

#include "core/change.hpp"

#include <list>

namespace penstock {

/// Moves the `oldest` changes to the front in key order, along with all newer ones whose keys are
/// no higher, and returns how many that makes. Each batch then goes to neighbouring rows, and
/// rising ids fill the target's pages although partitions deliver them out of step. `waiting` is
/// not empty.
///
/// A change that may depend on another goes after those, in the order of arrival: any that shares
/// its row with an earlier one, and a write that shares a unique value with an earlier change or
/// with any removal. A removal needs no value, so it may overtake.
[[nodiscard]] std::size_t order_for_sweep(std::list<change>& waiting, std::size_t oldest);

} // namespace penstock
