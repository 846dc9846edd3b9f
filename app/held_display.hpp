#pragma once

#include "app/report.hpp"
#include "connectors/held_entry.hpp"

#include <string>

namespace penstock {

/// `blocker` is the whole row that is in the way, where that is known.
[[nodiscard]] json held_json(const std::string& target, const held_entry& held,
                             const named_values& blocker);
[[nodiscard]] std::string held_text(const std::string& prefix, const held_entry& held,
                                    const named_values& blocker);

} // namespace penstock
