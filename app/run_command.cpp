#include "actors/pipeline.hpp"
#include "app/adaptation.hpp"
#include "app/commands.hpp"
#include "app/console/console.hpp"
#include "app/console/node_panel.hpp"
#include "app/continuity.hpp"
#include "app/enrolment.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"
#include "app/stop_signals.hpp"
#include "app/terminal.hpp"
#include "config/job_file.hpp"
#include "connectors/registry.hpp"
#include "connectors/source_tables.hpp"
#include "core/text.hpp"
#include "migration/vigil.hpp"
#include "state/node_identity.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <ranges>

namespace penstock {
namespace {

target_parts writing_to(const job& plan, const job_target& each) {
  return {.make_sink =
              [address = each.address, name = each.job_name,
               sources = plan.sources](const catalog& tables) {
                return make_writing_sink(
                    open_target(address, name), tables, [sources, name, &tables] {
                      return std::make_unique<source_tables>(sources, name, tables);
                    });
              },
          .lanes = each.link->has_lanes() ? each.address.lanes : 0};
}

checking checking_of(const job& plan, const job_target& each) {
  const auto keeper =
      std::make_shared<vigil>(subject{plan, each.address, each.job_name, each.tables});
  return {plan.verify.every.value(), std::bind_front(&vigil::keep, keeper)};
}

/// Returns false if a signal came first.
bool plan_writing(preflight& job, pipeline_parts& parts, stop_signals& signals) {
  parts.state = std::make_shared<node_state>(job.plan->state_dir);
  if (!parts.state->damage().empty())
    spdlog::warn("the node's store was damaged, and has been made anew; no row is lost: {}",
                 printable(parts.state->damage()));
  parts.terms.identity = {.node = parts.state->node_id(),
                          .host = host_name(),
                          .process = getpid(),
                          .target_count = job.targets.size()};
  if (!await_admission(job, parts.terms.identity, signals))
    return false;
  for (const job_target& each : job.targets)
    parts.targets.push_back(writing_to(*job.plan, each));
  if (!job.plan->sources.empty()) // A file is whole when it is read.
    parts.terms.recheck_grace = job.plan->reads_kafka() ? kafka_grace : std::chrono::seconds{};
  return true;
}

void plan_dry_run(preflight& job, pipeline_parts& parts) {
  parts.terms.shares_partitions = false;
  parts.fixed_partitions.emplace();
  for (const auto& [partition, offsets] : *job.extents)
    parts.fixed_partitions->push_back(partition);
  for (const job_target& each : job.targets) {
    checkpoint_map stored = each.read_checkpoints();
    if (stored.empty())
      stored = first_places(job, each);
    for (const partition_id& partition : *parts.fixed_partitions) // With no writes, order is moot.
      stored.try_emplace(partition);
    parts.targets.push_back(
        {.make_sink = [stored](const catalog&) { return make_dry_sink(stored); }});
  }
}

/// One that names no message would look like a skip that does not work.
void check_skips(preflight& job, const run_options& options) {
  for (const std::string& address : options.skips) {
    const auto offset = parse_number<std::int64_t>(address.substr(address.rfind('@') + 1));
    const auto is_there = [&](const auto& entry) {
      return offset && message_address(entry.first, *offset) == address;
    };
    if (job.extents && std::ranges::none_of(*job.extents, is_there))
      job.problems.push_back(
          {.what = fmt::format("--skip {} names no message of this job", address),
           .effect = "nothing was changed",
           .fix = "write it as the error did: TOPIC:PARTITION@OFFSET or FILE@OFFSET"});
  }
}

/// Nothing if a signal came first. It may add problems.
std::optional<pipeline_parts> assemble(preflight& job, const run_options& options,
                                       stop_signals& signals) {
  const auto names = job.plan->targets | std::views::transform(&endpoint::name);
  pipeline_parts parts{
      .terms = {.ends = options.until_end || options.dry_run ? job.extents : std::nullopt,
                .shares_partitions = job.input->is_shared(),
                .max_held = job.plan->max_held,
                .max_message_bytes = std::ranges::max(
                    job.plan->streams | std::views::transform(&stream_config::max_message_bytes)),
                .targets = {names.begin(), names.end()}},

      .input = job.input,
      .make_unpacker =
          [plan = *job.plan, skips = std::set(options.skips.begin(), options.skips.end())](
              const partition_id& partition, const std::vector<const catalog*>& tables) {
            return open_unpacker(plan, partition, tables, skips);
          },
  };
  if (options.dry_run)
    plan_dry_run(job, parts);
  else if (!plan_writing(job, parts, signals))
    return std::nullopt;
  return parts;
}

/// What `http` adds to a run.
struct front {
  front(const invocation& call, const http_config& settings, const job& plan, pipeline_parts& parts)
      : panel{std::make_shared<node_panel>(parts)}, served{call, settings, plan.state_dir, panel} {}

  std::shared_ptr<node_panel> panel;
  console served;
};

/// The console's commands go by the text that the run does, whatever becomes of the file.
invocation with_text(invocation call) {
  try {
    if (!call.text)
      call.text = read_small_file(call.job_file);
  } catch (const failure&) { // NOLINT(bugprone-empty-catch): the preflight says why.
  }
  return call;
}

struct ending {
  run_status status;
  bool was_stopped = false;
};

ending watch(pipeline& running, stop_signals& signals, const tally& earlier, node_panel* panel) {
  progress_line progress;
  ending now;
  while (!(now.status = running.wait(std::chrono::milliseconds{200})).ended) {
    now.status.counts += earlier;
    progress.show(now.status);
    if (panel != nullptr)
      panel->post(now.status);
    if (!signals.take())
      continue;
    if (std::exchange(now.was_stopped, true)) {
      running.abort({.what = "stopped by a second signal",
                     .effect = "the changes in flight are not written",
                     .fix = "run again: it reads them anew"});
    } else {
      spdlog::info("finishing the changes in flight; signal again to stop at once");
      running.stop();
    }
  }
  now.status.counts += earlier;
  if (panel != nullptr)
    panel->post(now.status);
  return now;
}

/// A pipeline serves one definition of the targets' tables, so each change of them takes a new one.
ending run_pipelines(preflight& job, pipeline_parts& parts, const run_options& options,
                     stop_signals& signals, node_panel* panel) {
  for (ending end;;) {
    for (job_target& each : job.targets) {
      parts.targets[each.id].tables = each.tables;
      if (job.plan->verify.every && !options.dry_run && !each.tables->names().is_feed)
        parts.targets[each.id].checks = checking_of(*job.plan, each);
      each.link.reset();
    }
    pipeline running{parts};
    end = watch(running, signals, tally{end.status.counts}, panel);
    parts.terms.identity.member = end.status.member;
    if (!running.close() || end.status.failures.empty() || end.was_stopped || options.dry_run ||
        !adapt_to_targets(job, end.status, parts.terms.identity, signals))
      return end;
  }
}

node_report last_words(node_report self, const ending& end) {
  self.doing = activity::stopped;
  self.cause = end.was_stopped ? "it was asked to stop" : "it reached the end";
  if (!end.status.failures.empty()) {
    const diagnostic& first = end.status.failures.front();
    self.cause = first.where.empty() ? first.what : fmt::format("{}: {}", first.where, first.what);
  }
  return self;
}

void report(const invocation& call, const run_options& options, const run_status& status,
            std::vector<diagnostic> problems) {
  print_problems(status.failures);
  problems.insert(problems.end(), status.failures.begin(), status.failures.end());
  std::string text = to_string(status.counts) + "\n";
  if (options.dry_run)
    text += "a dry run: nothing was written, and conflicts are not foreseen\n";
  else if (status.rows_held > 0)
    text += fmt::format("{} still held; see `penstock held list {}`\n",
                        count_of(status.rows_held, "row"), call.job_file.string());
  else if (status.counts.held > 0 && status.failures.empty())
    text += "no rows are held any more\n";

  const tally& counts = status.counts;
  print_result(call,
               {{"read", counts.read},
                {"written", counts.written},
                {"merged", counts.merged},
                {"filtered", counts.filtered},
                {"held", counts.held},
                {"stale", counts.stale},
                {"rows_held", status.rows_held},
                {"dry_run", options.dry_run}},
               problems, text);
}

} // namespace

exit_status run_command(const invocation& given, const run_options& options) {
  stop_signals signals;
  const invocation call = with_text(given);
  preflight job{call};
  std::optional<http_config> http;
  if (job.plan && !options.dry_run)
    job.attempt({}, [&] { http = choose_http(job.plan->http, options.http); });
  job.check_everything(!options.sources_down);
  check_continuity(job);
  check_skips(job, options);
  // Without its markers, a coloured write would go back and forth for ever.
  if (job.passed() && job.plan->sync && job.plan->sync->role.colours && !options.dry_run &&
      !options.sources_down)
    job.probe_markers();
  signals.defer();
  std::optional<pipeline_parts> parts;
  if (job.passed())
    job.attempt({}, [&] { parts = assemble(job, options, signals); });
  std::optional<front> shown;
  if (job.passed() && parts && http)
    job.attempt({}, [&] { shown.emplace(call, *http, *job.plan, *parts); });
  if (job.passed() && parts && !options.dry_run) // Only now: a port that is taken leaves no trace.
    job.attempt({}, [&] { enrol(job, parts->terms.identity); });
  if (!job.passed())
    return give_up(call, job.problems);
  print_problems(job.problems);
  if (!parts)
    return exit_status::done;
  const ending end =
      run_pipelines(job, *parts, options, signals, shown ? shown->panel.get() : nullptr);

  parts->input.reset(); // The group goes on as soon as this node has left it.
  job.input.reset();
  if (shown)
    shown->panel->retire();
  shown.reset();
  if (!options.dry_run)
    announce_everywhere(job, last_words(parts->terms.identity, end));
  report(call, options, end.status, job.problems);
  if (!end.status.failures.empty())
    return exit_status::failed;
  const std::int64_t held = options.dry_run ? end.status.counts.held : end.status.rows_held;
  return held > 0 && !end.was_stopped ? exit_status::rows_held : exit_status::done;
}

} // namespace penstock
