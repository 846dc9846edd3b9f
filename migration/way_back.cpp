#include "migration/way_back.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

constexpr std::size_t sampled_tables = 64;
constexpr std::size_t sampled_rows = 50;
/// Fewer may be changes that are on their way.
constexpr std::size_t fewest_to_count = 8;

struct sample {
  std::size_t tables = 0;
  std::size_t rows = 0;
  std::size_t mismatches = 0;
};

void add_table(both_sides& sides, const inquiry& reverse, const table_pair& pair,
               const table_pair::side& lead, sample& total) {
  const key_range first{.last = sides.reader(lead).find_key(*lead.definition, {}, sampled_rows)};
  std::int64_t read = 0;
  for (const auto& [destination, rows] : sides.read_range(pair, lead, first, read)) {
    const auto keys = std::views::keys(rows);
    const origin::rows stored =
        sides.read_target(*destination, std::vector(keys.begin(), keys.end()));
    total.rows += rows.size();
    total.mismatches +=
        reverse.find_pair(destination->name)->comparison.compare(rows, stored).size();
  }
  ++total.tables;
}

} // namespace

void require_way_back(inquiry& reverse) {
  for (diagnostic problem : reverse.problems) {
    problem.effect = "no bucket moves, since the reverse job could not bring its changes back";
    if (problem.level == severity::error)
      throw failure{problem};
  }

  std::map<const rule*, sample> samples;
  for (const table_pair& pair : reverse.pairs)
    for (const table_pair::side& lead : pair.sides)
      if (lead.from != nullptr && pair.destination().buckets->terms.owner == tenure::by_bucket &&
          samples[lead.from->by].tables < sampled_tables)
        reverse.time.persist(
            [&] { add_table(reverse.sides, reverse, pair, lead, samples[lead.from->by]); });

  for (const auto& [by, seen] : samples)
    if (seen.mismatches >= fewest_to_count && 3 * seen.mismatches > seen.rows)
      throw failure{{by->location,
                     fmt::format("of {} rows of the new side, {} are not as and where this rule "
                                 "would put them on the old",
                                 seen.rows, seen.mismatches),
                     "no bucket moves, since changes might go back to the wrong place",
                     "correct its `shard`, `to` and `targets`, or let the forward job catch up"}};
}

} // namespace penstock
