#include "app/commands.hpp"
#include "app/report.hpp"
#include "app/survey.hpp"
#include "migration/id_counters.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace penstock {
namespace {

struct raised_counter {
  const layout* on = nullptr;
  table_name table;
  counter_step step;
};

void plan_family(const layout& on, const family& kin, std::vector<raised_counter>& plan) {
  std::map<const source_table*, std::uint64_t> known;
  for (const table_name& name : kin.destinations) {
    const table_schema* found = on.covers(name) ? on.find(name) : nullptr;
    if (found == nullptr || std::ranges::none_of(found->columns, &column::auto_increment))
      continue;
    on.time.persist([&] {
      std::uint64_t needed = 1;
      for (const source_table& from : kin.members) {
        if (!known.contains(&from))
          known[&from] =
              shares_counter(*from.by, *from.definition, *found)
                  ? on.sources.server(from.server).reader().next_id(from.definition->name)
                  : 1;
        needed = std::max(needed, known[&from]);
      }
      if (const auto step = plan_counter(on.link, found->name, needed))
        plan.push_back({&on, found->name, *step});
    });
  }
}

} // namespace

exit_status schema_sequences_command(const invocation& call, const survey_options& options,
                                     bool apply) {
  survey opened{call, options, {"not every counter was raised", "run it again"}};
  if (!opened.job.passed())
    return give_up(call, opened.job.problems);
  print_problems(opened.job.problems);

  std::vector<raised_counter> plan;
  opened.minder.attend([&] {
    for (const layout& on : opened.targets)
      for (const family& kin : on.families)
        plan_family(on, kin, plan);
    for (const raised_counter& each : apply ? plan : std::span<raised_counter>{})
      opened.time.persist([&] { each.on->link.raise_next_id(each.table, each.step.to); });
  });

  json tables = json::array();
  std::vector<std::vector<std::string>> lines{{"TABLE", "NEXT ID", "AT LEAST"}};
  for (const auto& [on, name, step] : plan) {
    tables.push_back({{"target", on->address.name},
                      {"table", to_string(name)},
                      {"from", step.from},
                      {"to", step.to}});
    lines.push_back({on->describe(name), std::to_string(step.from), std::to_string(step.to)});
  }
  print_result(call, {{"applied", apply}, {"tables", tables}}, opened.job.problems,
               fmt::format("{}{} {}\n", plan.empty() ? "" : tabulate(lines),
                           apply ? "raised the ids of" : "with --apply, this raises the ids of",
                           count_of(std::ssize(plan), "table")));
  return exit_status::done;
}

} // namespace penstock
