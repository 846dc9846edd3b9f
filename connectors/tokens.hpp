#pragma once

#include <cstdint>
#include <random>

namespace penstock {

/// Not from a seeded generator: two nodes must never draw the same.
[[nodiscard]] inline std::int64_t draw_token() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::int64_t>{1}(entropy);
}

} // namespace penstock
