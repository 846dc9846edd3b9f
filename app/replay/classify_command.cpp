#include "app/preflight.hpp"
#include "app/replay/replay_commands.hpp"
#include "app/report.hpp"
#include "connectors/mysql/mysql_flavour.hpp"
#include "core/text.hpp"
#include "replay/ddl_probe.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

const endpoint& choose_server(const job& plan, const std::string& name) {
  std::vector<const endpoint*> found;
  for (const endpoint& each : plan.targets)
    if (name.empty() || each.name == name)
      found.push_back(&each);
  for (const endpoint& each : plan.sources)
    if (found.empty() && each.name == name)
      found.push_back(&each);
  if (found.size() != 1)
    throw failure{{.what = name.empty() ? "the job has several targets"
                                        : "--on names no source or target of this job",
                   .effect = "nothing was tried",
                   .fix = "give --on the NAME of a [targets.NAME] or [sources.NAME] section"}};
  if (!speaks_mysql(found.front()->scheme))
    throw failure{{found.front()->location, "the server does not speak MySQL's protocol",
                   "nothing was tried", "name another with --on"}};
  return *found.front();
}

} // namespace

exit_status classify_command(const invocation& call, const classify_options& options) {
  preflight job{call};
  ddl_class found;
  std::string server;
  if (job.passed())
    job.attempt({}, [&] {
      const endpoint& chosen = choose_server(*job.plan, options.server);
      server = chosen.name;
      found = classify_ddl(chosen, options.sql, options.database);
    });
  if (!job.passed())
    return give_up(call, job.problems);

  print_result(call,
               {{"answer", to_string(found.answer)},
                {"table", to_string(found.table)},
                {"algorithm", found.algorithm.empty() ? json() : json(found.algorithm)},
                {"reason", found.reason},
                {"server", server},
                {"version", found.server_version}},
               job.problems,
               printable(fmt::format("{} on {} ({}): {}", to_string(found.answer), server,
                                     found.server_version, found.reason)) +
                   "\n");
  if (found.answer == ddl_class::kind::unknown)
    return exit_status::failed;
  return found.answer == ddl_class::kind::online ? exit_status::done : exit_status::rows_held;
}

} // namespace penstock
