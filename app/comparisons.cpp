#include "app/comparisons.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

extent_of_check extent_of(const verify_options& options) {
  if (options.changed || options.known)
    return options.changed ? extent_of_check::changed : extent_of_check::known;
  return options.resume ? extent_of_check::rest : extent_of_check::everything;
}

[[noreturn]] void refuse(std::string what, std::string fix) {
  throw failure{{.what = std::move(what), .effect = "nothing was compared", .fix = std::move(fix)}};
}

bool is_feed(const job_target& each) {
  return each.link && each.link->names().is_feed;
}

/// An older job file knows of no owner, and would undo what users have written on the other side.
void require_same_buckets(const job_target& each) {
  const auto buckets_of = [](std::span<const rule> rules) {
    std::set<std::string> all;
    for (const rule& by : rules)
      if (by.placement.contains("bucket"))
        all.insert(by.placement.at("bucket"));
    return all;
  };
  if (each.history && !buckets_of(each.history->rules).empty() &&
      buckets_of(each.history->rules) != buckets_of(each.rules))
    refuse("the job syncs both ways, and this file lacks its [sync] or its buckets",
           "give the job file that the job runs with");
}

/// Reading needs no unique index, and a table that another tool loaded may well have duplicates.
void assume_key(table_schema& definition, const rule& by) {
  unique_key assumed;
  for (const std::string& name : by.key) {
    const auto at = definition.find_column(name);
    if (!at)
      return;
    definition.columns[*at].nullable = false; // The comparison looks for NULL itself.
    assumed.parts.push_back({.column = *at, .collation = definition.columns[*at].collation});
  }
  if (!assumed.parts.empty())
    definition.unique_keys.push_back(std::move(assumed));
}

/// A comparison needs no order among changes, so the catalog is told of one partition.
std::shared_ptr<const catalog> bind(const job_target& each, comparisons::purpose aim,
                                    std::vector<diagnostic>& refusals) {
  const naming names = each.link->names();
  std::vector<table_schema> definitions = each.link->describe(each.rules);
  for (table_schema& definition : definitions)
    for (const rule& by : each.rules)
      if (aim == comparisons::purpose::reading && names.reaches(by, definition.name))
        assume_key(definition, by);
  auto tables =
      std::make_shared<const catalog>(each.rules, std::move(definitions), names,
                                      partitioning::single, refusals, catalog_terms{true});
  std::erase_if(refusals, [](const diagnostic& found) { return found.level != severity::error; });
  for (diagnostic& refusal : refusals)
    refusal.effect = "it is skipped";
  return tables;
}

} // namespace

comparisons::comparisons(const invocation& call, const verify_options& options, purpose aim)
    : job{call}, extent{extent_of(options)} {
  const pace time{minder_.stop_token(), options.timeout
                                            ? std::optional{pace::clock::now() + *options.timeout}
                                            : std::nullopt};
  job.choose_target(options.target);
  if (!job.passed())
    return;
  if (job.plan->sources.empty())
    job.attempt({}, [] {
      refuse("the job has no [sources]", "add the source database, as `url` under [sources.NAME]");
    });
  job.plan->verify.rows_per_second =
      options.rows_per_second.value_or(job.plan->verify.rows_per_second);
  job.reach_sources();
  job.reach_targets();
  for (const job_target& each : job.targets)
    if (is_feed(each))
      job.problems.push_back({each.address.location,
                              fmt::format("target {} cannot be read back", each.address.name),
                              "it is not compared", "", severity::warning});
  for (const job_target& each : job.targets)
    if (job.passed() && !is_feed(each))
      job.attempt({}, [&] { open(each, options, aim, time); });

  const bool has_tables = std::ranges::any_of(
      targets, [](const comparison& each) { return !each.asked.pairs.empty(); });
  is_ready_ = job.passed() && has_tables;
  for (const comparison& each : targets)
    std::ranges::copy(each.asked.problems, std::back_inserter(job.problems));
  if (job.passed() && !has_tables)
    job.problems.push_back({.what = "there is no table to compare",
                            .effect = "nothing was compared",
                            .fix = "correct `from`, `to` or --table, and the users' rights"});
}

void comparisons::open(const job_target& each, const verify_options& options, purpose aim,
                       const pace& time) {
  std::vector<diagnostic> refusals;
  comparison& opened = targets.emplace_back(
      subject{*job.plan, each.address, each.job_name, bind(each, aim, refusals), {options.tables}},
      time);
  if (options.tables.empty() || (opened.asked.pairs.empty() && has_errors(opened.asked.problems)))
    std::ranges::copy(refusals, std::back_inserter(opened.asked.problems));
  for (diagnostic& problem : opened.asked.problems)
    if (job.targets.size() > 1)
      problem.what = fmt::format("target {}: {}", each.address.name, problem.what);
  if (aim != purpose::reading)
    require_same_buckets(each);
  if (aim == purpose::writing) {
    std::ranges::move(each.link->check(*opened.asked.about.tables),
                      std::back_inserter(job.problems));
    if (auto replica = opened.asked.sides.sources().find_replica())
      throw failure{*replica};
  }
  check_extent(opened);
}

void comparisons::check_extent(comparison& opened) const {
  inquiry& asked = opened.asked;
  const bool needs_journal = !asked.is_writable || extent < extent_of_check::changed;
  if (needs_journal && opened.journal.is_spare())
    refuse(fmt::format("another command is comparing target {} with this `state_dir`",
                       asked.about.address.name),
           "wait for it, or stop it");
  if (extent == extent_of_check::changed && !asked.feed)
    refuse(fmt::format("no stream of this job has been applied to target {}, as far as this user "
                       "can see, so nothing tells which keys have changed",
                       asked.about.address.name),
           "compare all rows, or the earlier findings with --known");
  if (extent == extent_of_check::changed || !asked.feed)
    return;
  try {
    std::ignore = asked.feed->extents();
  } catch (const failure& away) {
    asked.feed.reset();
    asked.problems.push_back(
        {.where = away.problem().where,
         .what = "the stream cannot be read: " + away.problem().what,
         .effect = "a change that the job has yet to apply is reported as a difference",
         .level = severity::warning});
  }
}

void comparisons::compare() {
  attend([&] {
    for (comparison& each : targets) {
      each.result = verify(each.asked, each.journal, extent, minder_.gauge);
      std::ranges::copy(each.result.problems, std::back_inserter(job.problems));
    }
  });
}

void comparisons::compare_again() {
  attend([&] {
    for (comparison& each : targets) {
      verification again = verify(each.asked, each.journal, extent_of_check::known, minder_.gauge);
      if (!has_errors(again.problems) || !again.findings.empty())
        each.result.findings = std::move(again.findings);
      for (diagnostic& problem : again.problems)
        if (std::ranges::count(job.problems, problem) == 0)
          job.problems.push_back(std::move(problem));
    }
  });
}

verdict_counts comparisons::count() const {
  verdict_counts counts;
  for (const comparison& each : targets)
    for (const finding& found : each.result.findings)
      ++counts[found.kind];
  return counts;
}

std::int64_t comparisons::count_unequal() const {
  std::int64_t total = 0;
  for (const comparison& each : targets)
    total += std::ssize(each.result.findings);
  return total;
}

exit_status comparisons::status() const {
  verdict_counts counts = count();
  if (total_differences(counts) > 0 || std::ranges::any_of(targets, [](const comparison& each) {
        return !each.result.drifts.empty();
      }))
    return exit_status::rows_held;
  return job.passed() && counts[verdict::unchecked] == 0 ? exit_status::done : exit_status::failed;
}

} // namespace penstock
