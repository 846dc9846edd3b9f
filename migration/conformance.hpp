#pragma once

#include "migration/proving_ground.hpp"

#include <span>

namespace penstock {

/// One promise of the write protocol. Its test throws `broken_promise`, or as a target does.
struct conformance_case {
  const char* promise;
  /// Takes a ground that has been reset.
  void (*test)(proving_ground&);
};

[[nodiscard]] std::span<const conformance_case> conformance_cases();

} // namespace penstock
