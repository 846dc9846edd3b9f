#include "core/move_plan.hpp"

#include "core/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace penstock {
namespace {

bucket bucket_of(const rule& by, const bucketing& terms, const std::string& allowed) {
  const auto refuse = [&](std::string_view what) {
    throw failure{{by.location, fmt::format("for a value of --allow, `bucket` {}", what),
                   "no bucket moves", "give values of the bucket's column, or use --percent"}};
  };
  if (terms.formula.value().columns().size() != 1)
    refuse("needs other columns too");
  try {
    return terms.find(std::array{value{allowed}});
  } catch (const failure& bad) {
    refuse(bad.problem().what);
    throw;
  }
}

/// Whether the percentage, or the lack of any choice, asks for it.
bool is_chosen(int number, int count, const move_request& asked) {
  if (!asked.percent)
    return asked.allowed.empty();
  return (number < count * *asked.percent / 100) == (asked.to == sync_side::new_side);
}

} // namespace

bucket_set choose_buckets(std::span<const rule> rules, const bucket_set& moved,
                          const move_request& asked) {
  const bool goes_forward = asked.to == sync_side::new_side;
  bucket_set numbered;
  bucket_set rests;
  bucket_set chosen;
  for (const rule& by : rules) {
    if (!by.sync || by.sync->owner != tenure::by_bucket ||
        (!asked.units.empty() && !asked.units.contains(by.sync->unit)))
      continue;
    const bucketing& terms = *by.sync;
    if (!terms.formula) {
      rests.insert({terms.unit});
      continue;
    }
    for (int number = 0; number < terms.count; ++number)
      if (const bucket& each = *numbered.insert({terms.unit, number}).first;
          is_chosen(number, terms.count, asked))
        chosen.insert(each);
    for (const std::string& allowed : asked.allowed)
      chosen.insert(bucket_of(by, terms, allowed));
  }

  // The new side has a unit's other tables only while it has all of its buckets.
  for (const bucket& rest : rests) {
    bucket_set own = numbered;
    std::erase_if(own, [&](const bucket& each) { return each.unit != rest.unit; });
    const bool has_all = std::ranges::all_of(own, [&](const bucket& each) {
      return chosen.contains(each) ? goes_forward : moved.contains(each);
    });
    if (own.empty() ? is_chosen(0, 1, asked) : has_all == goes_forward)
      chosen.insert(rest);
  }
  std::erase_if(chosen, [&](const bucket& each) { return moved.contains(each) == goes_forward; });
  return chosen;
}

} // namespace penstock
