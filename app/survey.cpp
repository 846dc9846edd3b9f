#include "app/survey.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {

survey::survey(const invocation& call, const survey_options& options, unfinished_work unfinished)
    : job{call}, only{options.tables}, time{minder.stop_token(), {}, unfinished} {
  job.choose_target(options.target);
  if (job.plan && job.plan->sources.empty())
    job.problems.push_back({.what = "the job has no [sources]",
                            .effect = "nothing was changed",
                            .fix = "add the source database, as `url` under [sources.NAME]"});
  if (!job.plan || !job.passed())
    return;
  verify_config& limits = job.plan->verify;
  limits.rows_per_second = options.rows_per_second.value_or(limits.rows_per_second);
  job.reach_sources();
  job.reach_targets();
  if (job.passed())
    job.attempt({}, [&] { minder.attend([&] { open(); }); });
}

void survey::open() {
  source_survey& from = sources.emplace(job.plan.value(), time);
  std::set<std::string> idle;
  for (job_target& each : job.targets) {
    targets.emplace_back(from, *each.link, each.address, each.rules, only, time,
                         job.prefix_of(each));
    for (const rule& by : each.rules)
      if (!by.exclude && only.is_all())
        idle.insert(by.location);
  }
  for (const layout& on : targets)
    for (const family& kin : on.families)
      for (const source_table& member : kin.members)
        idle.erase(member.by->location);
  for (const std::string& where : idle)
    job.problems.push_back({where, "the rule matches no table of the sources", "it is passed over",
                            "correct `from` and `sources`, or the user's rights",
                            severity::warning});
  if (std::ranges::all_of(targets, [](const layout& on) { return on.families.empty(); }))
    throw failure{{.what = "there is no table to work on",
                   .effect = "nothing was changed",
                   .fix = "correct `from`, `to` or --tables, and the users' rights"}};
}

void survey::check_designs() {
  for (const layout& on : targets)
    for (const family& kin : on.families)
      job.attempt({}, [&] { std::ignore = on.expect(kin); });
}

std::string name_tables(std::size_t count, const std::string& first) {
  return count == 1 ? first : fmt::format("{} tables, such as {}", count, first);
}

} // namespace penstock
