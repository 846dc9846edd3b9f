#include "app/commands.hpp"
#include "app/continuity.hpp"
#include "app/enrolment.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace penstock {
namespace {

std::vector<std::string> other_unique_keys(const table& bound) {
  std::vector<std::string> names;
  for (const unique_key& index : bound.unique_keys)
    if (&index != &bound.index())
      names.push_back(index.name);
  return names;
}

} // namespace

exit_status check_command(const invocation& call) {
  preflight job{call.job_file};
  job.check_everything();
  check_continuity(job);
  check_offsets(job);
  for (const job_target& each : job.targets)
    job.attempt(each.address.location, [&] {
      if (job.passed() && each.read_checkpoints().empty())
        std::ignore = first_places(job, each);
    });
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
