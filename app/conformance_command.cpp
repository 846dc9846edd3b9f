#include "app/attendant.hpp"
#include "app/commands.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"
#include "core/text.hpp"
#include "migration/conformance.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

struct findings {
  json cases = json::array();
  std::string text;
  std::int64_t failed = 0;
};

/// Empty if the promise holds.
std::string try_case(proving_ground& ground, const conformance_case& each) {
  try {
    ground.reset();
    each.test(ground);
    return {};
  } catch (const failure& refused) {
    return refused.problem().what;
  } catch (const std::exception& other) {
    return other.what();
  }
}

void try_target(preflight& job, const job_target& on, const std::stop_token& stop,
                findings& found) {
  if (const naming names = on.link->names(); names.is_schemaless || !names.has_databases) {
    job.problems.push_back({on.address.location,
                            fmt::format("target {} is no SQL server", on.address.name),
                            "it is not tried", "", severity::warning});
    return;
  }
  proving_ground ground{on.address};
  job.attempt(on.address.location, [&] {
    try {
      ground.build();
    } catch (const failure& refused) {
      throw failure{{on.address.location, refused.problem().what, "nothing was tried",
                     "use a user that may create and drop schemas named penstock_trial_*"}};
    }
    for (const conformance_case& each : conformance_cases()) {
      if (stop.stop_requested())
        throw failure{{.what = "it was asked to stop",
                       .effect = "not everything was tried",
                       .fix = "run it again"}};
      const std::string cause = try_case(ground, each);
      found.failed += cause.empty() ? 0 : 1;
      found.cases.push_back({{"target", on.address.name},
                             {"case", each.promise},
                             {"ok", cause.empty()},
                             {"cause", cause.empty() ? json() : json(cause)}});
      found.text += printable(fmt::format("{} {}{}{}{}", cause.empty() ? "ok    " : "FAILED",
                                          job.prefix_of(on), each.promise,
                                          cause.empty() ? "" : ": ", cause)) +
                    "\n";
    }
  });
  try {
    ground.remove();
  } catch (const std::exception&) {
    job.problems.push_back(
        {on.address.location, fmt::format("the schema {} could not be dropped", ground.name()),
         "if it was made, it is still there", "drop it by hand", severity::warning});
  }
}

} // namespace

exit_status conformance_command(const invocation& call) {
  attendant minder;
  preflight job{call};
  job.reach_targets();
  if (!job.passed())
    return give_up(call, job.problems);

  job.problems.clear(); // That a server is untested is about to change.
  findings found;
  minder.attend([&] {
    for (job_target& each : job.targets) {
      each.link = each.open(); // The last may have idled while others were tried.
      try_target(job, each, minder.stop_token(), found);
    }
  });
  if (found.cases.empty())
    return give_up(call, job.problems);

  const bool conforms = found.failed == 0 && job.passed();
  print_problems(job.problems);
  print_result(call, {{"ok", conforms}, {"cases", found.cases}}, job.problems,
               fmt::format("{}{}: {} of {} passed\n", found.text,
                           conforms ? "conforms" : "do not write to it",
                           std::ssize(found.cases) - found.failed,
                           count_of(std::ssize(found.cases), "case")));
  return conforms ? exit_status::done : exit_status::failed;
}

} // namespace penstock
