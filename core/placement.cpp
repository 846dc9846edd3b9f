#include "core/placement.hpp"

#include "core/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {

std::vector<std::string> placing_columns(const rule& by) {
  std::vector<std::string> names;
  const auto add = [&](const std::vector<std::string>& more) {
    names.insert(names.end(), more.begin(), more.end());
  };
  for (const auto* formula : {&by.where, &by.has_parent})
    if (*formula)
      add((*formula)->columns());
  if (by.sync && by.sync->formula)
    add(by.sync->formula->columns());
  if (by.shards)
    add(by.shards->formula.columns());
  for (const filter& step : by.filters)
    if (step.may_refuse)
      add(step.inputs);
  return names;
}

void require_placed_by_key(const rule& by, const table& destination) {
  const auto is_in_key = [&](const std::string& name) {
    const auto index = destination.find_column(by.target_column(name).value_or(name));
    return index && destination.index().has_column(*index);
  };
  if (!by.key.empty() || !std::ranges::all_of(placing_columns(by), is_in_key))
    bad_message(
        fmt::format("the rule at {} needs a row's old values, and PostgreSQL may have logged only "
                    "its primary key",
                    by.location),
        R"(add [sources], so that `check` can tell; or, once the table has REPLICA IDENTITY FULL, set row_image = "full" under [stream])");
}

} // namespace penstock
