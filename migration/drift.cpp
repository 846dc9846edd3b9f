#include "migration/drift.hpp"

#include "core/row_comparison.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace penstock {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t page_rows = 500;
constexpr std::size_t most_keys = 10'000;
constexpr auto first_pause = 125ms;
constexpr auto last_pause = 1s;

/// Reads two copies through the rule of the applied one.
class copy_pair {
public:
  copy_pair(source_tables& sources, const feeder& spare, const feeder& applied,
            const table& destination)
      : sources_{&sources}, spare_{&spare}, applied_{&applied},
        terms_{.destination = &destination, .float_tolerance = applied.by->float_tolerance} {
    for (std::size_t index = 0; index < destination.columns.size(); ++index) {
      const column& slot = destination.columns[index];
      if (std::ranges::none_of(applied.by->ignore, [&](const std::string& name) {
            return equal_ignoring_case(name, slot.name);
          }))
        terms_.columns.push_back({index, slot});
    }
  }

  std::vector<row_key> scan(const pace& time) {
    std::set<row_key> found;
    for (const feeder* lead : {applied_, spare_}) {
      const table& ranged = lead->indexed ? *lead->indexed : lead->definition.value();
      table_reader& reader = sources_->server_of(*lead).reader();
      key_range range;
      do {
        time.persist([&] {
          range.last = reader.find_key(ranged, {range.after}, page_rows);
          const origin::rows led = route(*lead, reader.read_range(ranged, range));
          const auto keys = std::views::keys(led);
          std::ranges::move(compare({keys.begin(), keys.end()}), std::inserter(found, found.end()));
        });
        range.after = range.last;
      } while (range.last && found.size() < most_keys);
    }
    return {found.begin(), found.end()};
  }

  std::vector<row_key> compare(const std::vector<row_key>& keys) {
    std::vector<row_key> differing;
    for (mismatch& each : terms_.compare(read(*applied_, keys), read(*spare_, keys)))
      differing.push_back(std::move(each.key));
    return differing;
  }

private:
  origin::rows read(const feeder& from, const std::vector<row_key>& keys) {
    std::vector<row_key> own;
    for (const row_key& key : keys)
      if (auto respelled = applied_->own_key(key))
        own.push_back(std::move(*respelled));
    return route(from, sources_->server_of(from).read_rows(from.definition.value(), own));
  }

  origin::rows route(const feeder& from, const std::vector<row>& stored) {
    rows_by_table found;
    sources_->route(*applied_, stored, found, &from.definition.value());
    return std::move(found[terms_.destination]);
  }

  source_tables* sources_;
  const feeder* spare_;
  const feeder* applied_;
  row_comparison terms_;
};

} // namespace

std::vector<drift> find_drift(source_tables& sources, const catalog& tables,
                              const table_choice& only, const pace& time) {
  std::vector<drift> all;
  for (const auto& [spare, applied] : sources.feeders().spares()) {
    const table* destination = tables.first_destination(*applied->by, applied->name);
    if (!only.covers(destination->name, tables.names()))
      continue;
    drift found{describe(*spare), describe(*applied), destination};
    if (spare->definition) {
      copy_pair copies{sources, *spare, *applied, *destination};
      found.keys = copies.scan(time);
      for (auto pause = first_pause; !found.keys.empty() && pause <= last_pause; pause *= 2) {
        time.rest(pause);
        found.keys = time.persist([&] { return copies.compare(found.keys); });
      }
    }
    if (!spare->definition || !found.keys.empty())
      all.push_back(std::move(found));
  }
  return all;
}

} // namespace penstock
