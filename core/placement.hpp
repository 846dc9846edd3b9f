#pragma once

#include "core/rule.hpp"

#include <string>
#include <vector>

namespace penstock {

/// The source's columns by which the rule decides whether a row is written, and where.
[[nodiscard]] std::vector<std::string> placing_columns(const rule& by);

/// Throws `failure` unless the source's primary key is enough to find a row's old place, taking
/// that key for the destination's.
void require_placed_by_key(const rule& by, const table& destination);

} // namespace penstock
