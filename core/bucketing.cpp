#include "core/bucketing.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"
#include <fmt/format.h>

namespace penstock {

bucket bucketing::find(std::span<const value> inputs) const {
  if (!formula)
    return {unit};
  const auto number = parse_number<int>(formula->evaluate(inputs).value_or(""));
  if (!number || *number < 0 || *number >= count)
    bad_message(fmt::format("gives NULL, or no number from 0 to {}", count - 1),
                fmt::format("say where such rows belong, as in mod(coalesce(x, 0), {})", count));
  return {unit, *number};
}

bool bucketing::is_owned_by(sync_side side, const bucket& rows, const ownership& state) const {
  if (owner == tenure::by_bucket)
    return state.owner_of(rows) == side;
  return owner == tenure::both || (owner == tenure::old_side) == (side == sync_side::old_side);
}

bool bucketing::is_like(const bucketing& other) const {
  const auto identity = [](const bucketing& of) {
    return of.formula ? of.formula->identity() : "";
  };
  return owner == other.owner && unit == other.unit && identity(*this) == identity(other);
}

std::optional<bucket> table_bucketing::find(const row& image) const {
  std::vector<value> inputs;
  for (const std::size_t index : columns)
    if (!inputs.emplace_back(image[index]).is_known())
      return std::nullopt;
  try {
    return terms.find(inputs);
  } catch (const failure&) {
    return std::nullopt;
  }
}

std::optional<bool> write_guard::protects(const table_bucketing& buckets, const row& image) const {
  const auto rows = buckets.find(image);
  if (!rows && here == sync_side::new_side && state.moved.empty())
    return false;
  return rows ? std::optional{buckets.terms.is_owned_by(here, *rows, state)} : std::nullopt;
}

} // namespace penstock
