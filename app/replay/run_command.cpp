#include "app/attendant.hpp"
#include "app/child_process.hpp"
#include "app/replay/review.hpp"
#include "core/text.hpp"
#include "replay/round_player.hpp"

#include <absl/time/clock.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

namespace penstock {
namespace {

void run_hook(const invocation& call, const std::string& name,
              const std::vector<std::string>& program, const std::string& label, const pace& time) {
  if (program.empty())
    return;
  const int status = child_process{{program,
                                    std::filesystem::absolute(call.job_file).parent_path(),
                                    {{"PENSTOCK_ROUND", label}}}}
                         .await(time);
  if (status != 0)
    throw failure{{.what = fmt::format("the `{}` hook ended with status {}", name, status),
                   .effect = name == "before" ? "nothing was sent"
                                              : "the servers are as the replay has left them",
                   .fix = "correct that, and run it again"}};
}

/// Each session takes a socket on each side.
void allow_all_sockets() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

void warn_of_pace(const side_record& side, sync_side which, std::vector<diagnostic>& problems) {
  if (has_client_lagged(side.pacing))
    problems.push_back(
        {.what = fmt::format("this process, and not the {} side, fell behind: it sent {} of {} "
                             "late, by up to {} ms",
                             to_string(which), side.pacing.late,
                             count_of(side.pacing.sent, "statement"), side.pacing.client_lag_ms),
         .effect = "the load was not the one that was asked for",
         .fix = "give it a machine of its own, replay the shards apart, or lower --speed",
         .level = severity::warning});
}

/// A wrong database or a missing right fails everything alike.
void warn_of_errors(const replay_round& made, sync_side which, std::vector<diagnostic>& problems) {
  std::map<std::string, std::int64_t> by_message;
  for (const statement_figures& each : made.statements)
    if (const side_figures& own = which == sync_side::old_side ? each.old_side : each.new_side;
        own.errors > 0)
      ++by_message[own.failed.detail];
  const auto most =
      std::ranges::max_element(by_message, {}, [](const auto& each) { return each.second; });
  if (most != by_message.end() && most->second > 1)
    problems.push_back({.what = fmt::format("on the {} side, {} SQL ids have the same error: {}",
                                            to_string(which), most->second, most->first),
                        .effect = "the round may show little else",
                        .fix = "check the user's rights, --database of `replay parse`, and "
                               "`databases` under [replay]",
                        .level = severity::warning});
}

void warn_of_shard_column(const replay_round& made, const std::string& column,
                          std::vector<diagnostic>& problems) {
  const auto names_it = [name = ascii_lower(column)](const statement_figures& each) {
    return each.text.find(name) != std::string::npos;
  };
  if (!column.empty() && std::ranges::none_of(made.statements, names_it))
    problems.push_back({.what = fmt::format("no statement names the shard column {}", column),
                        .effect = "no result of a merged table is compared",
                        .fix = "correct `shard_column` under [replay]",
                        .level = severity::warning});
}

std::string summary(const invocation& call, const replay_round& made) {
  text_rows rows{
      {"SIDE", "SERVERS", "SENT", "ERRORS", "TIME-OUTS", "SECONDS", "SERVER BEHIND", "SKIPPED"}};
  const auto add = [&](const char* name, const side_record& side,
                       side_figures statement_figures::* own) {
    std::int64_t errors = 0;
    std::int64_t timeouts = 0;
    for (const statement_figures& each : made.statements) {
      errors += (each.*own).errors + (each.*own).aborted;
      timeouts += (each.*own).timeouts;
    }
    std::vector<std::string> servers;
    servers.reserve(side.servers.size());
    for (const server_record& each : side.servers)
      servers.push_back(each.name + (each.took_writes ? "" : " (read-only)"));
    std::vector<std::string> skipped;
    skipped.reserve(side.skipped.size());
    for (const auto& [reason, count] : side.skipped)
      skipped.push_back(fmt::format("{} {}", reason, count));
    if (!servers.empty())
      rows.push_back({name, fmt::to_string(fmt::join(servers, ", ")),
                      std::to_string(side.pacing.sent), std::to_string(errors),
                      std::to_string(timeouts), fmt::format("{:.1f}", side.seconds),
                      made.heading.speed > 0 ? spell_time(side.pacing.server_lag_ms * 1000) : "-",
                      fmt::to_string(fmt::join(skipped, ", "))});
  };
  add("old", made.heading.old_side, &statement_figures::old_side);
  add("new", made.heading.new_side, &statement_figures::new_side);
  return fmt::format("{}\nsaved round {}{}; see `penstock replay report {}`\n", tabulate(rows),
                     made.heading.label, made.heading.is_complete ? "" : ", which is incomplete",
                     call.job_file.string());
}

} // namespace

exit_status replay_run_command(const invocation& call, const round_terms& terms,
                               std::string label) {
  if (label.empty())
    label = absl::FormatTime("%Y%m%dT%H%M%E3SZ", absl::Now(), absl::UTCTimeZone());
  allow_all_sockets();
  attendant minder;
  preflight job{call};
  if (!job.passed())
    return give_up(call, job.problems);
  const round_store rounds{job.plan->state_dir};
  const replay_config& settings = job.plan->replay;
  std::optional<round_player> player;
  job.attempt({}, [&] {
    rounds.make_room(label);
    player.emplace(*job.plan, terms);
  });
  if (!job.passed())
    return give_up(call, job.problems);

  std::optional<replay_round> made;
  minder.attend([&] {
    job.attempt({}, [&] {
      run_hook(call, "before", settings.before, label,
               pace{minder.stop_token(), {}, {"nothing was sent", "run it again"}});
    });
    if (!job.passed())
      return;
    job.attempt({}, [&] {
      player->reach_servers();
      made = player->play(minder.stop_token(), job.problems);
      made->heading.label = label;
      made->heading.penstock_version = PENSTOCK_VERSION;
      rounds.save(*made);
    });
    job.attempt({}, [&] { run_hook(call, "after", settings.after, label, pace{{}}); });
  });
  if (!made)
    return give_up(call, job.problems);

  warn_of_pace(made->heading.old_side, sync_side::old_side, job.problems);
  warn_of_pace(made->heading.new_side, sync_side::new_side, job.problems);
  for (const sync_side side : {sync_side::old_side, sync_side::new_side})
    warn_of_errors(*made, side, job.problems);
  warn_of_shard_column(*made, settings.shard_column, job.problems);
  print_problems(job.problems);
  const bool is_saved = std::filesystem::exists(rounds.file_of(label));
  print_result(call,
               {{"round", as_json(made->heading)},
                {"sql_ids", made->statements.size()},
                {"file", is_saved ? json(rounds.file_of(label).string()) : json()}},
               job.problems, is_saved ? summary(call, *made) : "");
  return job.passed() && made->heading.is_complete ? exit_status::done : exit_status::failed;
}

} // namespace penstock
