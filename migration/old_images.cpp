#include "migration/old_images.hpp"

#include "core/placement.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>

namespace penstock {
namespace {

/// Debezium marks a large array that did not change only if it has one of these.
bool is_marked_when_unchanged(const column& array) {
  constexpr std::array<std::string_view, 10> marked{"text[]",   "character varying[]",
                                                    "bpchar[]", "integer[]",
                                                    "bigint[]", "date[]",
                                                    "bytea[]",  "uuid[]",
                                                    "json[]",   "jsonb[]"};
  return std::ranges::count(marked, array.native_type) > 0;
}

/// Debezium leaves out these arrays, and the length of these bit strings.
bool is_never_sent(const column& slot) {
  constexpr std::array<std::string_view, 6> types{"interval[]", "money[]", "xml[]",
                                                  "\"bit\"[]",  "\"bit\"", "bit varying"};
  return slot.form != refinement::none && std::ranges::count(types, slot.native_type) > 0;
}

/// A feeder's own definition does not say which columns are generated.
class definitions {
public:
  definitions(source_tables& sources, const catalog& tables) : sources_{&sources} {
    for (const rule& by : tables.rules())
      in_place_.push_back({.from = by.from});
  }

  const table_schema& of(const feeder& from) {
    auto& known = known_[from.server];
    if (known.empty())
      for (const table_schema& each : sources_->server_of(from).describe(in_place_))
        known.emplace(each.name, each);
    const table_schema& own = from.definition.value();
    const auto found = known.find(own.name);
    return found == known.end() ? own : found->second;
  }

private:
  source_tables* sources_;
  std::vector<rule> in_place_;
  std::map<std::size_t, std::map<table_name, table_schema>> known_;
};

/// What no REPLICA IDENTITY brings into the stream.
std::vector<diagnostic> list_unsent(const feeder& from, const table_schema& source,
                                    const table& destination) {
  std::vector<diagnostic> problems;
  for (const column& slot : source.columns) {
    const auto name = from.by->target_column(slot.name);
    const auto index = name ? destination.find_column(*name) : std::nullopt;
    if (!index || destination.columns[*index].generated || slot.native_type.empty() ||
        !(slot.generated || is_never_sent(slot)))
      continue;
    problems.push_back(
        {from.by->location,
         fmt::format("Debezium cannot carry {} of {}, which is {}", slot.name, describe(from),
                     slot.generated ? "generated" : "of the type " + slot.native_type),
         "the stream leaves it wrong in the target",
         slot.generated ? "make the target's column a generated one too, or list it under `drop`"
                        : "list it under `drop`, or change its type at the source to text",
         severity::warning});
  }
  return problems;
}

std::string log_whole_rows(const table& source) {
  return fmt::format("at the source, run ALTER TABLE {} REPLICA IDENTITY FULL",
                     to_string(source.name));
}

std::optional<diagnostic> check_placing(const feeder& from) {
  const table& source = from.definition.value();
  std::vector<std::string> names = source.key_columns();
  std::ranges::move(placing_columns(*from.by), std::back_inserter(names));
  for (const std::string& name : names)
    if (source.find_column(name) &&
        std::ranges::none_of(from.primary_columns, [&](const std::string& keyed) {
          return equal_ignoring_case(keyed, name);
        }))
      return diagnostic{
          from.by->location,
          fmt::format("the rule places rows by {}, and {} logs only their primary key", name,
                      describe(from)),
          "a delete could miss its row", log_whole_rows(source)};
  return std::nullopt;
}

std::optional<diagnostic> check_arrays(const feeder& from) {
  const table& source = from.definition.value();
  std::vector<std::string> unmarked;
  for (const column& slot : source.columns)
    if (slot.form == refinement::array && !is_marked_when_unchanged(slot) && !is_never_sent(slot) &&
        from.by->target_column(slot.name))
      unmarked.push_back(slot.name);
  if (unmarked.empty() || !source.logs_only_key)
    return std::nullopt;
  return diagnostic{
      from.by->location,
      fmt::format("Debezium sends NULL for a large array that did not change, in {} of {}",
                  fmt::join(unmarked, ", "), describe(from)),
      "an update of another column would wipe it", log_whole_rows(source), severity::warning};
}

} // namespace

std::vector<diagnostic> check_old_images(source_tables sources, const catalog& tables) {
  std::vector<diagnostic> problems;
  std::set<const feeder* const*> lists;
  std::set<const rule*> refused;
  definitions originals{sources, tables};
  for (const table* bound : tables.tables()) {
    const feeder_list feeders = sources.feeders_of(*bound);
    std::vector<diagnostic> warnings; // Those of one source table stand for the rest.
    for (const feeder* from : lists.insert(feeders.data()).second ? feeders : feeder_list{}) {
      if (!from->definition)
        continue;
      if (auto problem = from->definition->logs_only_key ? check_placing(*from) : std::nullopt;
          problem && refused.insert(from->by).second)
        problems.push_back(std::move(*problem));
      if (!warnings.empty())
        continue;
      warnings = list_unsent(*from, originals.of(*from), *bound);
      if (auto problem = check_arrays(*from))
        warnings.push_back(std::move(*problem));
    }
    std::ranges::move(warnings, std::back_inserter(problems));
  }
  return problems;
}

} // namespace penstock
