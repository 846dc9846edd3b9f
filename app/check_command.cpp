#include "app/commands.hpp"
#include "app/continuity.hpp"
#include "app/enrolment.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"
#include "connectors/source_tables.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace penstock {
namespace {

void require_columns(const feeder& from, const expression& formula) {
  for (const std::string& name : formula.columns())
    if (from.definition && !from.definition->find_column(name) &&
        !from.by->origin_value(name, from.name))
      throw failure{
          {from.by->location,
           fmt::format("an expression names column {}, which {} lacks", name, describe(from)),
           "its rows could not be routed", "give the source's name of the column"}};
}

/// Up to the first script, which may give any column.
void require_inputs(const feeder& from) {
  const std::span<const filter> filters = from.by->filters;
  for (std::size_t index = 0; index < filters.size() && !filters[index].kind.starts_with("lua");
       ++index) {
    std::set<std::string> names;
    for (const column& slot : from.definition.value().columns)
      names.insert(ascii_lower(follow(filters.first(index), slot.name).name.value_or("")));
    for (const column& made : products_of(filters.first(index)))
      names.insert(ascii_lower(made.name));
    for (const std::string& name : filters[index].inputs)
      if (!names.contains(ascii_lower(name)))
        throw failure{{filters[index].location,
                       fmt::format("the filter names column {}, which the rows of {} lack there",
                                   name, describe(from)),
                       "they could not be written",
                       "give the name that the column has at that filter"}};
  }
}

/// A run would find these out only at the first row.
void check_against_sources(const job& plan, const catalog& tables) {
  if (plan.sources.empty() ||
      std::ranges::all_of(tables.rules(), [](const rule& by) { return by.placement.empty(); }))
    return;
  const source_tables sources{plan.sources, plan.name, tables};
  std::set<const feeder*> all;
  std::set<const feeder* const*> lists;
  for (const table* bound : tables.tables())
    if (const feeder_list own = sources.feeders_of(*bound); lists.insert(own.data()).second)
      all.insert(own.begin(), own.end());

  for (const feeder* from : all) {
    const rule& by = *from->by;
    for (const auto& formula : {by.where, by.has_parent, by.sync.value_or(bucketing{}).formula,
                                by.shards ? std::optional{by.shards->formula} : std::nullopt})
      if (formula)
        require_columns(*from, *formula);
    if (from->definition)
      require_inputs(*from);
  }
  for (const feeder* from : sources.feeders().strays())
    if (from->by->is_spare_copy(from->name))
      throw failure{
          {from->by->location,
           fmt::format("the global table {} is not in the copy that is applied", describe(*from)),
           "its rows would go nowhere", "correct `global`, or give the table a rule of its own"}};
}

std::vector<std::string> other_unique_keys(const table& bound) {
  std::vector<std::string> names;
  for (const unique_key& index : bound.unique_keys)
    if (&index != &bound.index())
      names.push_back(index.name);
  return names;
}

} // namespace

exit_status check_command(const invocation& call) {
  preflight job{call};
  job.check_everything();
  check_continuity(job);
  check_offsets(job);
  for (const job_target& each : job.targets)
    job.attempt(each.address.location, [&] {
      if (job.passed() && each.read_checkpoints().empty())
        std::ignore = first_places(job, each);
    });
  for (const job_target& each : job.targets)
    if (job.passed())
      job.attempt({}, [&] { check_against_sources(*job.plan, *each.tables); });
  if (job.plan && job.plan->sync && !job.plan->sync->reverse.empty())
    std::ranges::move(preflight{{job.plan->sync->reverse}}.problems,
                      std::back_inserter(job.problems));
  job.probe_markers();
  print_problems(job.problems);

  json tables = json::array();
  std::vector<std::vector<std::string>> rows{{"TABLE", "KEY", "OTHER UNIQUE KEYS"}};
  for (const job_target& each : job.targets) {
    for (const table* bound : each.tables ? each.tables->tables() : std::vector<const table*>{}) {
      const auto key = bound->key_columns();
      const auto others = other_unique_keys(*bound);
      tables.push_back({{"table", to_string(bound->name)},
                        {"key", key},
                        {"unique_keys", others},
                        {"target", each.address.name}});
      rows.push_back({job.prefix_of(each) + to_string(bound->name),
                      fmt::to_string(fmt::join(key, ", ")),
                      fmt::to_string(fmt::join(others, ", "))});
    }
  }
  const auto errors = std::ranges::count(job.problems, severity::error, &diagnostic::level);
  print_result(call, {{"ok", job.passed()}, {"tables", tables}}, job.problems,
               fmt::format("{}{}: {}, {}\n", tables.empty() ? "" : tabulate(rows),
                           job.passed() ? "ready to run" : "not ready", count_of(errors, "error"),
                           count_of(std::ssize(job.problems) - errors, "warning")));
  return job.passed() ? exit_status::done : exit_status::refused;
}

} // namespace penstock
