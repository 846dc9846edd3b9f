#include "core/text.hpp"
#include "tests/simulation/run.hpp"

#include <fmt/core.h>

#include <span>

namespace penstock::simulation {
namespace {

/// These run twice, to show that a seed decides everything.
constexpr std::uint64_t replay_interval = 10;

int run_seeds(decltype(simulate)& scenario, std::uint64_t first, std::uint64_t count) {
  std::map<std::string, int> faults;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    verdict result = scenario(seed, count == 1);
    if (seed % replay_interval == 0 && scenario(seed, false).digest != result.digest) {
      fmt::print("seed {} went another way the second time\n", seed);
      return 1;
    }
    if (!result.failure.empty()) {
      fmt::print("seed {} failed: {}\n", seed, result.failure);
      return 1;
    }
    for (const auto& [kind, times] : result.faults)
      faults[kind] += times;
  }
  for (const auto& [kind, times] : faults)
    fmt::print("{:>7} {}\n", times, kind);
  fmt::print("{} of {} seeds passed\n", count, count);
  return 0;
}

} // namespace
} // namespace penstock::simulation

int main(int count, char** arguments) {
  using namespace penstock::simulation;
  std::span words{arguments, static_cast<std::size_t>(count)};
  const bool is_pair = count > 1 && std::string_view{words[1]} == "pair";
  words = words.subspan(is_pair ? 2 : 1);
  const auto first = penstock::parse_number<std::uint64_t>(words.empty() ? "" : words[0]);
  const auto seeds = penstock::parse_number<std::uint64_t>(words.size() > 1 ? words[1] : "1");
  if (!first || !seeds || words.size() > 2) {
    fmt::print(stderr, "Usage: simulation [pair] FIRST_SEED [COUNT]\nOne seed alone is traced.\n");
    return 2;
  }
  return run_seeds(is_pair ? simulate_pair : simulate, *first, *seeds);
}
