#include "app/commands.hpp"
#include "app/verify_display.hpp"
#include "migration/mending.hpp"

#include <absl/time/clock.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace penstock {
namespace {

std::vector<finding> differences_of(const comparison& each) {
  std::vector<finding> found = each.result.findings;
  std::erase_if(found, [](const finding& entry) { return !is_difference(entry.kind); });
  return found;
}

exit_status show_plan(const invocation& call, comparisons& all) {
  json result = comparison_json(all);
  std::string text;
  all.attend([&] {
    for (comparison& each : all.targets) {
      const std::string& name = each.asked.about.address.name;
      const std::string sql = plan_repair(each.asked, differences_of(each));
      result["plan"][name] = sql;
      text += sql.empty() ? "" : fmt::format("-- For target {}:\n{}", printable(name), sql);
    }
  });
  for (const std::string& line : allowance_lines(result))
    text += "-- not compared in " + printable(line) + "\n";
  text += fmt::format("-- {}\n", verdict_line(result));
  if (total_differences(all.count()) > 0)
    text +=
        "-- nothing was changed; add --apply to repair from the source's rows as they are then\n";
  result["applied"] = false;
  print_problems(all.job.problems);
  print_result(call, result, all.job.problems, text);
  return all.status();
}

struct repairs_made {
  json undo_files = json::object();
  json unrepaired = json::array();
  std::string text;
};

undo_file undo_file_for(comparison& each) {
  const subject& about = each.asked.about;
  const row_script& script = each.asked.sides.link().script();
  const std::string time = absl::FormatTime("%Y%m%dT%H%M%E6SZ", absl::Now(), absl::UTCTimeZone());
  return {about.plan.state_dir / "repair" /
              fmt::format("undo-{}.{}", time, about.tables->names().is_schemaless ? "txt" : "sql"),
          fmt::format("-- For target {}:\n{}", printable(about.address.name), script.opening()),
          script.closing()};
}

void repair_target(comparisons& all, comparison& each, repairs_made& made) {
  const std::vector<finding> differences = differences_of(each);
  if (differences.empty())
    return;
  const std::string& name = each.asked.about.address.name;
  undo_file undo = undo_file_for(each);
  std::vector<unrepaired_row> unrepaired;
  all.job.attempt({}, [&] {
    each.asked.time.persist([&] { each.asked.sides.link().prepare(); });
    unrepaired = apply_repair(each.asked, differences, undo);
  });
  if (undo.finish()) {
    made.text += fmt::format("the {} in {}\n",
                             each.asked.about.tables->names().is_schemaless ? "former rows are"
                                                                            : "SQL to undo this is",
                             undo.path().string());
    made.undo_files[name] = undo.path().string();
  }
  for (const auto& [facts, why] : unrepaired) {
    json& entry = made.unrepaired.emplace_back(finding_json(name, facts));
    entry["why"] = why;
    made.text +=
        printable(fmt::format("{} {}: {}", to_string(facts.table), to_text(entry["key"]), why)) +
        "\n";
  }
}

exit_status apply(const invocation& call, comparisons& all) {
  const std::int64_t found = total_differences(all.count());
  repairs_made made;
  all.attend([&] {
    for (comparison& each : all.targets)
      repair_target(all, each, made);
  });
  if (found > 0)
    all.compare_again();

  json result = comparison_json(all);
  const std::int64_t repaired = std::max<std::int64_t>(found - all.count_unequal(), 0);
  result.update({{"applied", true},
                 {"repaired", repaired},
                 {"unrepaired", made.unrepaired},
                 {"undo_files", made.undo_files}});
  print_problems(all.job.problems);
  print_result(call, result, all.job.problems,
               fmt::format("repaired {} of {}\n{}\n{}", repaired, count_of(found, "row"), made.text,
                           comparison_text(result)));
  return all.status();
}

} // namespace

exit_status repair_command(const invocation& call, const verify_options& finding,
                           const repair_options& options) {
  comparisons all{call, finding,
                  options.apply ? comparisons::purpose::writing : comparisons::purpose::planning};
  if (!all.is_ready())
    return give_up(call, all.job.problems);
  all.compare();
  if (const std::int64_t found = total_differences(all.count()); found > options.max_rows) {
    all.job.problems.push_back(
        {.what = fmt::format("{} rows differ, and --max-rows is {}", found, options.max_rows),
         .effect = "nothing was changed",
         .fix = "see them with `penstock verify --known`; if so many are right to repair, raise "
                "--max-rows or take one --table at a time"});
    return give_up(call, all.job.problems);
  }
  return options.apply ? apply(call, all) : show_plan(call, all);
}

} // namespace penstock
