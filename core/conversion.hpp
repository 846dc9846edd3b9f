#pragma once

#include "core/schema.hpp"

#include <string>
#include <vector>

namespace penstock {

/// What a column loses, or no longer takes, when it becomes `stored` in another engine. Each is a
/// clause that names it.
[[nodiscard]] std::vector<std::string> list_losses(const column& original, const column& stored);

} // namespace penstock
