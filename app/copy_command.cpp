#include "app/attendant.hpp"
#include "app/commands.hpp"
#include "app/continuity.hpp"
#include "app/enrolment.hpp"
#include "app/node_display.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"
#include "core/text.hpp"
#include "migration/copier.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <list>

namespace penstock {
namespace {

constexpr unfinished_work unfinished{"the copy is not finished",
                                     "run it again; it goes on from there"};
constexpr std::size_t tables_in_text = 50;

/// Copies of other tables keep their own progress.
std::string journal_name(const job_target& each, const copy_options& options) {
  return fmt::format(
      "{:x}", text_hash{}(fmt::format("{} {}", each.address.name, fmt::join(options.tables, ","))));
}

struct target_copy {
  target_copy(const job& plan, job_target& to, const copy_options& options, const pace& time)
      : each{&to}, journal{plan.state_dir, journal_name(to, options), "copy"},
        asked{{plan, to.address, to.job_name, to.tables, {options.tables}, true}, time},
        work{asked, journal, options.replace} {}

  job_target* each;
  verify_journal journal;
  inquiry asked;
  copier work;
};

[[noreturn]] void refuse(std::string what, std::string fix) {
  throw failure{{.what = std::move(what), .effect = "nothing was copied", .fix = std::move(fix)}};
}

void check_job(preflight& job, const copy_options& options) {
  if (job.plan->sources.empty())
    refuse("the job has no [sources]", "add the source database, as `url` under [sources.NAME]");
  job.plan->verify = job.plan->copy;
  job.plan->verify.rows_per_second =
      options.rows_per_second.value_or(job.plan->copy.rows_per_second);
  if (!job.plan->streams.empty())
    job.reach_stream();
  job.reach_sources();
  job.reach_targets();
  job.presume_tables();
  job.bind_tables();
  for (const job_target& each : job.targets)
    if (each.tables)
      std::ranges::move(each.link->check(*each.tables), std::back_inserter(job.problems));
  check_continuity(job);
  check_offsets(job);
  if (job.plan->streams.empty())
    job.problems.push_back({.what = "the job has no stream",
                            .effect = "changes during the copy, and after it, may be missing",
                            .fix = "stop the writers first",
                            .level = severity::warning});
}

bool is_never_copied(const bucketing& terms, sync_side sources) {
  return terms.owner != tenure::by_bucket && terms.is_owned_by(opposite(sources), {}, {});
}

void open_copies(preflight& job, const copy_options& options, const pace& time,
                 std::list<target_copy>& copies) {
  for (job_target& each : job.targets) {
    target_copy& opened = copies.emplace_back(*job.plan, each, options, time);
    std::ranges::copy(opened.asked.problems, std::back_inserter(job.problems));
    for (const table_pair& pair : opened.asked.pairs)
      if (job.plan->sync &&
          is_never_copied(pair.destination().buckets->terms, job.plan->sync->role.side))
        job.problems.push_back(
            {.what =
                 fmt::format("the target's side owns table {}", to_string(pair.destination().name)),
             .effect = "its rows are read and counted, and not written",
             .fix = "to fill it, first give it to the sources' side with `owner`",
             .level = severity::warning});
    if (opened.journal.is_spare())
      refuse(fmt::format("another command is copying to target {} with this `state_dir`",
                         each.address.name),
             "wait for it, or stop it");
    if (auto replica = opened.asked.sides.sources().find_replica())
      throw failure{*replica};
  }
  if (!job.passed())
    return;
  if (std::ranges::all_of(copies, [](const target_copy& each) { return each.asked.pairs.empty(); }))
    refuse("there is no table to copy", "correct `from`, `to` or --tables, and the users' rights");
  // New checkpoints would pass over the changes to what an earlier copy has read.
  for (target_copy& each : copies)
    each.work.plan(!options.restart && (!job.extents || !each.asked.read_checkpoints().empty()));
}

void copy_all(preflight& job, std::list<target_copy>& copies, verify_gauge& gauge) {
  for (target_copy& one : copies) {
    one.asked.time.persist([&] {
      if (job.extents)
        record_start(job, *one.each,
                     one.each->read_checkpoints().empty() ? present_ends(job, *one.each)
                                                          : checkpoint_map{});
      one.each->link->prepare();
    });
  }
  for (target_copy& one : copies) {
    const bool has_nodes = one.asked.time.persist([&] { return has_running_nodes(job); });
    one.work.run(has_nodes ? std::nullopt : std::optional{job.extents.value_or(extent_map{})},
                 gauge);
  }
}

exit_status report(const invocation& call, const preflight& job, std::list<target_copy>& copies) {
  json tables = json::array();
  std::vector<std::vector<std::string>> lines{{"TABLE", "ROWS", "REMOVED", "HELD"}};
  row_counts total;
  std::int64_t held = 0;
  for (target_copy& one : copies) {
    auto held_rows =
        one.asked.time.persist([&] { return one.asked.sides.link().store().count_held(); });
    for (const table_pair& pair : one.asked.pairs) {
      const table_name& name = pair.destination().name;
      const row_counts rows = one.work.rows()[one.asked.place_of(pair.destination())];
      total += rows;
      held += held_rows[name];
      tables.push_back({{"target", one.each->address.name},
                        {"table", to_string(name)},
                        {"rows", rows.source},
                        {"removed", rows.target},
                        {"rows_held", held_rows[name]}});
      lines.push_back({job.prefix_of(*one.each) + to_string(name), std::to_string(rows.source),
                       std::to_string(rows.target), std::to_string(held_rows[name])});
    }
  }

  const bool resumed =
      std::ranges::any_of(copies, [](const target_copy& one) { return one.work.has_resumed(); });
  const bool was_finished =
      std::ranges::all_of(copies, [](const target_copy& one) { return one.work.was_finished(); });
  const bool careful =
      std::ranges::any_of(copies, [](const target_copy& one) { return one.work.was_careful(); });
  std::string text = tables.size() > tables_in_text ? "" : tabulate(lines) + "\n";
  text += fmt::format("copied {} to {}{}\n", count_of(total.source, "row"),
                      count_of(std::ssize(tables), "table"),
                      resumed ? ", counting those of the earlier run" : "");
  if (was_finished)
    text += "that run had finished, so this one read nothing; --replace copies again\n";
  if (held > 0)
    text += fmt::format("{} held; see `penstock held list {}`\n", count_of(held, "row"),
                        call.job_file.string());
  print_result(call,
               {{"rows", total.source},
                {"removed", total.target},
                {"rows_held", held},
                {"resumed", resumed},
                {"careful", careful},
                {"tables", tables}},
               job.problems, text);
  return held > 0 ? exit_status::rows_held : exit_status::done;
}

} // namespace

exit_status copy_command(const invocation& call, const copy_options& options) {
  attendant minder;
  preflight job{call};
  job.choose_target(options.target);
  std::list<target_copy> copies;
  if (job.passed())
    job.attempt({}, [&] { check_job(job, options); });
  if (job.passed())
    job.attempt(
        {}, [&] { open_copies(job, options, pace{minder.stop_token(), {}, unfinished}, copies); });
  if (!job.passed())
    return give_up(call, job.problems);

  print_problems(job.problems);
  minder.attend([&] { copy_all(job, copies, minder.gauge); });
  return report(call, job, copies);
}

} // namespace penstock
