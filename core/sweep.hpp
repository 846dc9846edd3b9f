#pragma once

#include "core/change.hpp"

#include <list>

namespace penstock {

/// Puts the first `count` changes into key order, so that each batch goes to neighbouring rows, and
/// rising ids fill the target's pages although partitions deliver them out of step.
///
/// A change that may depend on another goes after those, in the order of arrival: any that shares
/// its row with an earlier one, and a write that shares a unique value with an earlier change or
/// with any removal. A removal needs no value, so it may overtake.
void order_for_sweep(std::list<change>& waiting, std::size_t count);

} // namespace penstock
