#pragma once

#include "core/catalog.hpp"
#include "core/rule.hpp"

#include <optional>
#include <span>
#include <string>

namespace penstock {

/// Something that the `later` rules put in the target and the `earlier` ones did not, in words.
/// Messages that were read under the earlier ones have left a gap there. Doing less leaves none.
[[nodiscard]] std::optional<std::string>
find_routing_gap(std::span<const rule> earlier, std::span<const rule> later, naming names);

} // namespace penstock
