#include "app/job_pair.hpp"

#include "app/continuity.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

[[noreturn]] void refuse(std::string where, std::string what, std::string fix) {
  throw failure{{std::move(where), std::move(what), "no bucket moves", std::move(fix)}};
}

void require_no_errors(std::span<const diagnostic> problems) {
  for (const diagnostic& problem : problems)
    if (problem.level == severity::error)
      throw failure{problem};
}

void require_among(const std::vector<endpoint>& some, const std::vector<endpoint>& others,
                   std::string_view role) {
  for (const endpoint& each : some)
    if (std::ranges::none_of(others, [&](const endpoint& other) { return other.is_at(each); }))
      refuse(each.location, fmt::format("{} is not among the {} of the other job", each.name, role),
             "give both jobs the same servers, with each host and port written alike");
}

} // namespace

job_pair::job_pair(const invocation& call)
    : folder_{std::filesystem::absolute(call.job_file).parent_path()} {
  const preflight& forward = jobs_.try_emplace(sync_side::old_side, call).first->second;
  require_no_errors(forward.problems);
  if (!forward.plan->sync || terms().role.side != sync_side::old_side)
    refuse(call.job_file.string(), "this is not the forward job of a pair",
           R"(give the job file that has reverse = "FILE" under [sync], also for a rollback)");
  require_no_errors(
      jobs_.try_emplace(sync_side::new_side, invocation{terms().reverse}).first->second.problems);
  check_settings();
}

void job_pair::check_settings() const {
  const job& forward = plan_of(sync_side::old_side);
  const job& reverse = plan_of(sync_side::new_side);
  const std::string where = terms().reverse.string();
  if (!reverse.sync || reverse.sync->role.pair != forward.name ||
      reverse.sync->role.side != sync_side::new_side)
    refuse(where, "this is not the reverse of job " + forward.name,
           fmt::format(R"(write reverse_of = "{}" under its [sync])", forward.name));
  if (reverse.sync->role.colours != terms().role.colours)
    refuse(where, "the two jobs differ in their `echoes`", "give both the same");
  std::vector<bucket> odd;
  std::ranges::set_symmetric_difference(forward.buckets(), reverse.buckets(),
                                        std::back_inserter(odd));
  if (!odd.empty())
    refuse(where,
           fmt::format(
               "only one of the two jobs has bucket {}{}", to_string(bucket_set{odd.front()}),
               odd.front().number == bucket::rest ? ", that of the tables without `bucket`" : ""),
           "give both a rule for each table, with the same `buckets`, `bucket` and `unit`");
  require_among(forward.sources, reverse.targets, "targets");
  require_among(forward.targets, reverse.sources, "sources");
  require_among(reverse.sources, forward.targets, "targets");
  require_among(reverse.targets, forward.sources, "sources");
}

preflight& job_pair::open(sync_side side) {
  preflight& job = jobs_.at(side);
  if (!job.input && job.passed()) {
    job.reach_stream();
    job.reach_targets();
    job.bind_tables();
    check_continuity(job);
  }
  require_no_errors(job.problems);
  return job;
}

std::list<inquiry>& job_pair::inquiries(sync_side side, const pace& time) {
  const preflight& opened = open(side);
  std::list<inquiry>& all = inquiries_[side];
  while (all.size() < opened.targets.size()) {
    const job_target& each = opened.targets[all.size()];
    subject about{*opened.plan, each.address, each.job_name, each.tables};
    about.plan.verify = {.max_differences = about.plan.verify.max_differences};
    time.persist([&] { all.emplace_back(about, time); });
  }
  for (inquiry& asked : all) {
    asked.time = time;
    require_no_errors(asked.problems);
    if (!asked.feed || !asked.is_writable)
      refuse(asked.about.address.location,
             fmt::format("job {} has not run here, or cannot keep its findings", opened.plan->name),
             "run it, with the rights that `penstock check --grants` prints");
  }
  return all;
}

void job_pair::check_tables() {
  const job& reverse = plan_of(sync_side::new_side);
  for (const job_target& each : open(sync_side::old_side).targets) {
    const auto source = std::ranges::find_if(
        reverse.sources, [&](const endpoint& other) { return other.is_at(each.address); });
    for (const table* bound : each.tables->tables()) {
      const bucketing& ours = bound->buckets->terms;
      const table_name name{bound->name.database, bound->name.table, source->name};
      const rule* back = best_rule(reverse.rules, name);
      if (back == nullptr || !back->sync) {
        if (ours.owner != tenure::old_side)
          refuse(terms().reverse.string(),
                 fmt::format("no rule brings the changes of {} back", to_string(name)),
                 R"(add one, or keep the table on the old side with owner = "old")");
        continue;
      }
      bucketing theirs = *back->sync;
      const auto is_renamed = [&](const std::string& column) {
        return back->target_column(column).value_or(column) != column;
      };
      // Under other names, the two cannot be compared.
      if (ours.formula && theirs.formula &&
          std::ranges::any_of(theirs.formula->columns(), is_renamed))
        theirs.formula = ours.formula;
      if (!ours.is_like(theirs))
        refuse(back->location,
               fmt::format("the two jobs give {} different buckets", to_string(name)),
               "give both rules the same `bucket`, `owner` and `unit`");
    }
  }
}

} // namespace penstock
