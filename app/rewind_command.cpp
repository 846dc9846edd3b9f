#include "app/commands.hpp"
#include "app/continuity.hpp"
#include "app/preflight.hpp"
#include "app/report.hpp"
#include "connectors/start_places.hpp"
#include "connectors/tokens.hpp"
#include "core/fencing.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

[[noreturn]] void refuse(std::string what, std::string fix) {
  throw failure{{.what = std::move(what), .effect = "nothing was changed", .fix = std::move(fix)}};
}

extent_map choose_partitions(const preflight& job, const std::string& topic) {
  extent_map chosen = *job.extents;
  std::erase_if(chosen,
                [&](const auto& entry) { return !topic.empty() && entry.first.topic != topic; });
  if (chosen.empty())
    refuse(fmt::format("--topic {} names no topic of this job", topic),
           "see those of `penstock status`");
  return chosen;
}

std::map<std::string, std::int64_t> read_offsets(const std::vector<std::string>& typed,
                                                 const extent_map& among) {
  std::map<std::string, std::int64_t> offsets;
  for (const std::string& text : typed) {
    const auto mark = text.rfind('@');
    const auto offset = parse_number<std::int64_t>(text.substr(mark + 1));
    if (!offset)
      refuse(fmt::format("--to-offset {} has no offset", text),
             "write TOPIC:PARTITION@OFFSET or FILE@OFFSET, or just a number for all partitions");
    const auto add = [&](const std::string& name) {
      if (!offsets.emplace(name, *offset).second)
        refuse(fmt::format("--to-offset gives {} twice", name), "keep one of the two");
    };
    if (mark != std::string::npos)
      add(text.substr(0, mark));
    else
      for (const auto& [partition, unused] : among)
        add(to_string(partition));
  }
  return offsets;
}

start_point read_destination(const rewind_options& options, const extent_map& among) {
  using kind = start_point::kind;
  if (!options.to_time.empty()) {
    try {
      return {.sort = kind::time, .time = parse_moment(options.to_time)};
    } catch (const failure& unclear) {
      refuse("--to-time: " + unclear.problem().what, unclear.problem().fix);
    }
  }
  if (options.to_earliest || options.to_latest)
    return {.sort = options.to_earliest ? kind::earliest : kind::latest};
  return {.sort = kind::offsets, .offsets = read_offsets(options.to_offsets, among)};
}

void warn(preflight& job, std::string what, std::string effect) {
  job.problems.push_back(
      {.what = std::move(what), .effect = std::move(effect), .level = severity::warning});
}

/// What a rewind does, for each target and partition.
struct preview {
  void add(const preflight& job, const job_target& each, const checkpoint_map& places) {
    const checkpoint_map stored = each.read_checkpoints();
    for (const auto& [partition, place] : places) {
      const std::int64_t to = place.resume_at.offset;
      const auto found = stored.find(partition);
      const std::int64_t from = found == stored.end() ? 0 : found->second.resume_at.offset;
      // A checkpoint beyond the end is that of an earlier topic.
      const std::int64_t replays =
          std::max<std::int64_t>(std::min(from, job.extents->at(partition).end) - to, 0);
      const std::int64_t skips = std::max<std::int64_t>(to - from, 0);
      skipped += skips;
      moves.push_back(
          {{"target", each.address.name},
           {"topic", partition.topic},
           {"partition",
            partition.number == partition_id::whole_file ? json() : json(partition.number)},
           {"from", found == stored.end() ? json() : json(from)},
           {"to", to},
           {"replays", replays},
           {"skips", skips}});
      rows.push_back({job.prefix_of(each) + to_string(partition),
                      found == stored.end() ? "-" : std::to_string(from), std::to_string(to),
                      std::to_string(replays), std::to_string(skips)});
    }
  }

  json moves = json::array();
  std::vector<std::vector<std::string>> rows{{"PARTITION", "FROM", "TO", "REPLAYS", "SKIPS"}};
  std::int64_t skipped = 0;
};

/// With the gates of the target's checkpoints, which must hold at the new places too.
checkpoint_map with_gates(const preflight& job, const job_target& each, checkpoint_map places) {
  if (!job.plan->sync)
    return places;
  checkpoint_map stored = each.read_checkpoints();
  const ownership now = each.link->sync().read_state();
  for (auto& [partition, place] : places) {
    const checkpoint& from = stored[partition];
    const std::int64_t to = place.resume_at.offset;
    if (to < from.passage.since)
      refuse(
          fmt::format("{} would go back before a cut-over, at offset {}", to_string(partition),
                      from.passage.since),
          "rewind no further than that; for older rows, use `penstock repair` or `penstock copy`");
    if (to > from.resume_at.offset && !from.passage.state().is_like(now))
      refuse(fmt::format("{} would pass over the markers of a cut-over", to_string(partition)),
             "let the job read on until it has passed them");
    place.passage = from.passage;
    place.passage.is_coloured = false;
  }
  return places;
}

preview look_ahead(preflight& job, const rewind_options& options, const checkpoint_map& places) {
  preview ahead;
  for (const job_target& each : job.targets) {
    if (each.read_checkpoints().empty())
      refuse(fmt::format("the job has never run on target {}", each.address.name),
             "say where a first start begins with `start` under [stream]; or name another target "
             "with --target");
    if (const auto problem = find_new_layout(each))
      throw failure{*problem};
    ahead.add(job, each, places);
    std::ignore = with_gates(job, each, places);
    if (const auto gap = routing_gap(job, each))
      warn(job,
           fmt::format("this also accepts the changed routing of target {}: {}", each.address.name,
                       *gap),
           fmt::format("it applies from the new checkpoints on{}; every node that runs job {} with "
                       "the old rules stops",
                       places.empty() || places.size() == job.extents->size()
                           ? ""
                           : ", and the partitions that stay keep their gap",
                       job.plan->name));
  }
  if (ahead.skipped > 0)
    warn(job,
         fmt::format("this passes over {} that the job has not read",
                     count_of(ahead.skipped, "offset")),
         "their changes never reach the target, unless you copy the tables afresh");
  if (!options.to_offsets.empty() && job.plan->spread() == partitioning::by_key)
    warn(job, "offsets need not be of one moment across partitions",
         "if a row's key has changed since, the replay can bring back its old row; --to-time "
         "cannot");
  if (const auto topic = find_reshuffled_topic(job, present_history(job, job.targets.front()));
      topic && !places.empty())
    warn(
        job,
        fmt::format("topic {} has got more partitions, and not a multiple of those it had", *topic),
        "a replay from before that can leave rows at an older version");
  const auto has_lost_older = [&](const auto& entry) {
    const std::int64_t first = job.extents->at(entry.first).first;
    return first > 0 && entry.second.resume_at.offset == first;
  };
  if (!options.to_time.empty() && std::ranges::any_of(places, has_lost_older))
    warn(job, "the stream may not reach back to that time: older messages have expired",
         "their changes are not replayed");
  return ahead;
}

void move(const preflight& job, const job_target& each, const checkpoint_map& places,
          const rewind_options& options) {
  // Together: with either alone, some node would go on under the wrong rules.
  transaction_scope scope{each.link->store()};
  const job_history history = present_history(job, each);
  if (job.plan->sync) // First, so that no node passes a marker meanwhile.
    move_checkpoints(each.link->store(), {}, draw_token);
  checkpoint_map moved = in_order_of_growth(with_gates(job, each, places), history);
  for (const auto& [partition, point] : find_vanished(job, each)) // Should it come back, it is new.
    if (options.topic.empty() || partition.topic == options.topic)
      moved[partition] = {.resume_at = newcomer_start, .passage = {point.passage.said}};
  move_checkpoints(each.link->store(), moved, draw_token);
  each.link->findings().write_marks(marks_at(moved, draw_token()));
  each.link->records().write_history(history);
  scope.commit();
}

} // namespace

exit_status rewind_command(const invocation& call, const rewind_options& options) {
  preflight job{call};
  job.choose_target(options.target);
  job.reach_stream();
  job.reach_targets();
  job.bind_tables(); // Rules that cannot run must not replace those that can.
  checkpoint_map places;
  std::optional<preview> ahead;
  if (job.passed())
    job.attempt({}, [&] {
      const extent_map among = choose_partitions(job, options.topic);
      places = find_places(read_destination(options, among), *job.input, among);
      ahead = look_ahead(job, options, places);
    });
  if (!job.passed())
    return give_up(call, job.problems);
  print_problems(job.problems);
  for (const job_target& each : options.apply ? std::span{job.targets} : std::span<job_target>{}) {
    each.link->prepare();
    despite_rivals([&] { move(job, each, places, options); });
  }
  print_result(call, {{"applied", options.apply}, {"moves", ahead->moves}}, job.problems,
               fmt::format("{}{}\n", places.empty() ? "" : tabulate(ahead->rows),
                           options.apply ? "done; the job goes on from there"
                                         : "nothing was changed; add --apply to do it"));
  return exit_status::done;
}

} // namespace penstock
