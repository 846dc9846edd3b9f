#include "core/held_row.hpp"

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr std::array<std::string_view, 5> reason_names{"conflict", "rejected", "incomplete",
                                                       "recheck", "script"};

} // namespace

std::string_view to_string(hold_reason reason) {
  return reason_names.at(static_cast<std::size_t>(reason));
}

std::optional<hold_reason> parse_hold_reason(std::string_view name) {
  const auto* const found = std::ranges::find(reason_names, name);
  if (found == reason_names.end())
    return std::nullopt;
  return static_cast<hold_reason>(found - reason_names.begin());
}

std::int64_t total_held(const std::map<table_name, std::int64_t>& counts) {
  std::int64_t total = 0;
  for (const auto& [name, count] : counts)
    total += count;
  return total;
}

std::optional<hold_cause> find_defect(const edit& wanted, bool has_row) {
  if (wanted.fault)
    return hold_cause{hold_reason::script, *wanted.fault};
  if (wanted.writes && !has_row)
    return hold_cause{hold_reason::incomplete,
                      "the change lacks columns, and the target lacks the row"};
  return std::nullopt;
}

} // namespace penstock
