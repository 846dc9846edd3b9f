#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace penstock::simulation {

struct verdict {
  /// Empty if every invariant held.
  std::string failure;
  /// Equal for two runs that went alike.
  std::size_t digest = 0;
  /// How many of each kind.
  std::map<std::string, int> faults;
};

/// One cluster's life: the source writes while faults strike, and then all is left to settle.
[[nodiscard]] verdict simulate(std::uint64_t seed, bool prints);

/// The same for a pair of jobs: a copy, and then moves in both directions, under users' writes.
[[nodiscard]] verdict simulate_pair(std::uint64_t seed, bool prints);

} // namespace penstock::simulation
