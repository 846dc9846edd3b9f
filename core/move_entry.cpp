#include "core/move_entry.hpp"

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr std::array<std::string_view, 8> names{"begun",     "stopping", "draining", "sealing",
                                                "committed", "done",     "aborting", "aborted"};

} // namespace

std::string_view to_string(move_step step) {
  return names.at(static_cast<std::size_t>(step));
}

std::optional<move_step> parse_move_step(std::string_view name) {
  const auto* const found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt
                              : std::optional{static_cast<move_step>(found - names.begin())};
}

} // namespace penstock
