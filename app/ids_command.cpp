#include "app/commands.hpp"

#include "app/report.hpp"
#include "app/survey.hpp"
#include "connectors/held_json.hpp"
#include "migration/child_tables.hpp"
#include "migration/id_map.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

struct id_counts {
  std::int64_t mapped = 0;
  std::int64_t unmapped = 0;
};

void print_pair(const std::string& target, const id_pair& pair) {
  const bool is_routed = pair.to != nullptr;
  fmt::print("{}\n", to_text({{"source", pair.from->name.source},
                              {"table", to_string(pair.from->definition->name)},
                              {"old", encode_values({pair.old_id})},
                              {"key", is_routed ? encode_values(pair.key) : json()},
                              {"target", target},
                              {"to", is_routed ? json(to_string(*pair.to)) : json()},
                              {"new", pair.new_id ? encode_values({*pair.new_id}) : json()}}));
}

void choose_families(survey& opened) {
  for (layout& on : opened.targets) {
    std::erase_if(on.families, [](const family& kin) {
      return std::ranges::none_of(kin.members, gets_new_ids);
    });
    std::ranges::move(check_id_map(on), std::back_inserter(opened.job.problems));
  }
  opened.targets.remove_if([](const layout& on) { return on.families.empty(); });
  if (opened.targets.empty())
    opened.job.problems.push_back(
        {.what = "no rule drops a table's id and matches its rows by `key`",
         .effect = "there are no new ids to map",
         .fix = "see `drop` and `key` in the job file, or correct --tables"});
}

void report(const invocation& call, const survey& opened, id_counts counts,
            const std::vector<child_column>& children) {
  json listed = json::array();
  std::string text;
  for (const child_column& each : children) {
    listed.push_back({{"table", each.table},
                      {"column", each.column},
                      {"parent", each.parent},
                      {"foreign_key", each.has_foreign_key},
                      {"copied", each.is_copied}});
    text +=
        printable(fmt::format("column {} of {} {} to the old ids of {}", each.column, each.table,
                              each.has_foreign_key ? "refers" : "seems to refer", each.parent)) +
        "\n";
  }
  text += fmt::format("mapped {}", count_of(counts.mapped, "id"));
  if (counts.unmapped > 0)
    text += fmt::format("; the target lacks {}", count_of(counts.unmapped, "row"));
  if (!call.json)
    fmt::print(stderr, "{}\n", text);
  print_result(call,
               {{"mapped", counts.mapped}, {"unmapped", counts.unmapped}, {"children", listed}},
               opened.job.problems, "");
}

} // namespace

exit_status ids_command(const invocation& call, const survey_options& options) {
  survey opened{call, options, {"the map is not complete", "run it again"}};
  if (opened.job.passed())
    choose_families(opened);
  if (!opened.job.passed())
    return give_up(call, opened.job.problems);

  print_problems(opened.job.problems);
  const job& plan = opened.job.plan.value();
  child_finder children{plan, opened.sources.value(), opened.time};
  id_counts counts;
  opened.minder.attend([&] {
    for (layout& on : opened.targets) {
      for (const family& kin : on.families)
        children.search(kin);
      map_ids(plan, on, opened.minder.gauge, [&](const id_pair& pair) {
        print_pair(on.address.name, pair);
        ++(pair.new_id ? counts.mapped : counts.unmapped);
      });
    }
  });
  report(call, opened, counts, children.found());
  return counts.unmapped > 0 ? exit_status::rows_held : exit_status::done;
}

} // namespace penstock
