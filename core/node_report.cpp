#include "core/node_report.hpp"

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr std::array<std::string_view, 4> activity_names{"idle", "running", "blocked", "stopped"};

} // namespace

std::string_view to_string(activity doing) {
  return activity_names.at(static_cast<std::size_t>(doing));
}

std::optional<activity> parse_activity(std::string_view name) {
  const auto* const found = std::ranges::find(activity_names, name);
  if (found == activity_names.end())
    return std::nullopt;
  return static_cast<activity>(found - activity_names.begin());
}

} // namespace penstock
