#include "migration/old_images.hpp"

#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace penstock {
namespace {

/// The source's columns that decide where a row is, and under which key.
std::vector<std::string> placing_columns(const feeder& from) {
  const rule& by = *from.by;
  std::vector<std::string> names = from.definition.value().key_columns();
  for (const auto& formula : {by.where, by.has_parent, by.sync.value_or(bucketing{}).formula,
                              by.shards ? std::optional{by.shards->formula} : std::nullopt})
    if (formula)
      names.insert(names.end(), formula->columns().begin(), formula->columns().end());
  for (const filter& step : by.filters)
    if (step.may_refuse)
      names.insert(names.end(), step.inputs.begin(), step.inputs.end());
  return names;
}

/// Debezium marks a large array that did not change only if it has one of these.
bool is_marked_when_unchanged(const column& array) {
  constexpr std::array<std::string_view, 8> marked{
      "text[]", "character varying[]", "integer[]", "bigint[]", "bytea[]", "uuid[]", "json[]",
      "jsonb[]"};
  return std::ranges::count(marked, array.native_type) > 0;
}

std::optional<diagnostic> check_feeder(const feeder& from) {
  const table& source = from.definition.value();
  const std::string fix = fmt::format("at the source, run ALTER TABLE {} REPLICA IDENTITY FULL",
                                      to_string(source.name));
  for (const std::string& name : placing_columns(from))
    if (source.find_column(name) &&
        std::ranges::none_of(from.primary_columns, [&](const std::string& keyed) {
          return equal_ignoring_case(keyed, name);
        }))
      return diagnostic{
          from.by->location,
          fmt::format("the rule places rows by {}, and {} logs only their primary key", name,
                      describe(from)),
          "a delete could miss its row", fix};
  for (const column& slot : source.columns)
    if (slot.form == refinement::array && !is_marked_when_unchanged(slot) &&
        from.by->target_column(slot.name))
      return diagnostic{
          from.by->location,
          fmt::format("Debezium may send {} of {} as NULL when it is large and did not change",
                      slot.name, describe(from)),
          "an update of another column would wipe it", fix, severity::warning};
  return std::nullopt;
}

} // namespace

std::vector<diagnostic> check_old_images(const source_tables& sources, const catalog& tables) {
  std::vector<diagnostic> problems;
  std::set<const feeder* const*> lists;
  std::set<std::pair<const rule*, severity>> told;
  for (const table* bound : tables.tables()) {
    const feeder_list feeders = sources.feeders_of(*bound);
    for (const feeder* from : lists.insert(feeders.data()).second ? feeders : feeder_list{}) {
      if (!from->definition || !from->definition->logs_only_key)
        continue;
      if (auto problem = check_feeder(*from);
          problem && told.emplace(from->by, problem->level).second)
        problems.push_back(std::move(*problem));
    }
  }
  return problems;
}

} // namespace penstock
