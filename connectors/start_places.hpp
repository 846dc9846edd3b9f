#pragma once

#include "config/start_point.hpp"
#include "connectors/source.hpp"

namespace penstock {

/// The checkpoints that a start point stands for, among these partitions of the source. Offsets
/// give only the partitions that they name. Throws `failure`.
[[nodiscard]] checkpoint_map find_places(const start_point& wanted, source& input,
                                         const extent_map& among);

} // namespace penstock
