#pragma once

#include "config/job.hpp"

#include <algorithm>

namespace penstock {

[[nodiscard]] inline bool has_named(std::span<const endpoint> servers, const std::string& name) {
  return std::ranges::count(servers, name, &endpoint::name) > 0;
}

} // namespace penstock
