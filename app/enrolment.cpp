#include "app/enrolment.hpp"

#include "app/continuity.hpp"
#include "app/report.hpp"
#include "connectors/start_places.hpp"
#include "connectors/tokens.hpp"
#include "core/admission.hpp"
#include "core/fencing.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>
#include <thread>
#include <utility>

namespace penstock {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::milliseconds look_interval{200};
/// Beyond the time in which a dead member is expelled: for the rebalance, and a heartbeat.
constexpr std::chrono::seconds admission_margin{5};
constexpr std::chrono::seconds mention_wait_after{3};
constexpr std::chrono::seconds announcing_patience{2};
constexpr std::chrono::days records_kept{1};

diagnostic other_targets(const job& plan, admission::verdict verdict) {
  return {.where = plan.streams.front().location,
          .what = fmt::format(
              "the consumer group {} is running, and its nodes {} the same targets as this one",
              plan.streams.front().group,
              verdict == admission::verdict::refused ? "do not have" : "were not seen to write to"),
          .effect = "this node has not joined, and took no partition",
          .fix = "give a rehearsal its own `name`; to change a job's targets, stop all its nodes "
                 "first; if they are the same, see `penstock status`"};
}

std::vector<std::vector<heartbeat>> list_heartbeats(const preflight& job) {
  std::vector<std::vector<heartbeat>> by_target;
  by_target.reserve(job.targets.size());
  for (const job_target& each : job.targets)
    by_target.push_back(each.link->records().list_heartbeats());
  return by_target;
}

checkpoint_map start_of(const stream_config& stream, preflight& job) {
  extent_map own = *job.extents;
  std::erase_if(own,
                [&](const auto& entry) { return &job.plan->stream_of(entry.first) != &stream; });
  start_point start = stream.start;
  for (const auto& [name, offset] : std::exchange(start.offsets, {}))
    start.offsets[name.starts_with(stream.prefix()) ? name : stream.prefix() + name] = offset;
  return find_places(start, *job.input, own);
}

/// A partition that starts after a cut-over's markers would apply the wrong side's changes.
void require_whole_history(const preflight& job, const job_target& each,
                           const checkpoint_map& places) {
  const auto is_late = [](const auto& entry) { return entry.second.resume_at.offset > 0; };
  if (job.plan->sync && std::ranges::any_of(places, is_late) &&
      !each.link->sync().read_state().moved.empty())
    throw failure{
        {.where = each.address.location,
         .what = "the target has no checkpoints of this job, and buckets have moved",
         .effect = "nothing was written; the job could not tell whose changes count",
         .fix = "restore the job's `name`, its targets' names, or the tables of `_penstock`"}};
}

/// Two addresses of one server would share their checkpoints, and the faster would move the
/// other's.
void refuse_aliases(const preflight& job, const node_report& self) {
  for (const job_target& each : job.targets) {
    node_report report = self;
    report.target = each.id;
    each.link->records().announce(report);
  }
  for (const job_target& each : job.targets) {
    for (const heartbeat& last : each.link->records().list_heartbeats()) {
      if (last.age > records_kept)
        each.link->records().forget(last.said.node);
      if (last.said.node != self.node || last.said.target == each.id)
        continue;
      each.link->records().forget(self.node);
      throw failure{
          {.where = each.address.location,
           .what = fmt::format("targets {} and {} are one server under two addresses",
                               each.address.name, job.targets.at(last.said.target).address.name),
           .effect = "no row was written",
           .fix = "write the address alike in both URLs"}};
    }
  }
}

} // namespace

bool await_admission(preflight& job, const node_report& self, stop_signals& signals) {
  admission gate{self.node};
  for (int looks = 0;; ++looks) {
    const std::optional<roster> group = job.input->find_roster();
    if (!group) {
      spdlog::warn("the brokers cannot list a group's members; joining without comparing targets");
      return true;
    }
    const auto verdict = gate.judge(group->members, list_heartbeats(job));
    if (verdict == admission::verdict::admitted)
      return true;
    const auto waited = gate.steady_looks() * look_interval;
    if (verdict == admission::verdict::refused || waited > group->grace + admission_margin) {
      job.problems.push_back(other_targets(*job.plan, verdict));
      return true;
    }
    if (looks == mention_wait_after / look_interval)
      spdlog::info(
          "waiting for the group's members to show that they have these targets, or to expire");
    if (signals.take(look_interval))
      return false;
  }
}

checkpoint_map first_places(preflight& job, const job_target& each) {
  checkpoint_map places;
  for (const stream_config& stream : job.plan->streams)
    places.merge(start_of(stream, job));
  places.merge(find_places({}, *job.input, *job.extents));
  if (std::ranges::any_of(*job.extents, [&](const auto& entry) {
        return entry.second.first > 0 &&
               job.plan->stream_of(entry.first).start.sort == start_point::kind::earliest;
      }))
    job.problems.push_back(
        each.tables->attributed({.where = each.address.location,
                                 .what = "the target has no checkpoints of this job, and the "
                                         "stream's first messages have expired",
                                 .effect = "their changes are not applied",
                                 .fix = "unless the target has them already, copy the tables first",
                                 .level = severity::warning}));
  std::int64_t passed = 0;
  for (const auto& [partition, place] : places)
    passed += place.resume_at.offset - job.extents->at(partition).first;
  if (passed > 0)
    job.problems.push_back(each.tables->attributed(
        {.where = job.plan->streams.front().start.location,
         .what = fmt::format("the target has no checkpoints of this job, so `start` passes over {}",
                             count_of(passed, "offset")),
         .effect = "their changes are not applied",
         .fix = "if the target was restored without `_penstock`, use `penstock rewind`",
         .level = severity::warning}));
  require_whole_history(job, each, places);
  return places;
}

checkpoint_map present_ends(preflight& job, const job_target& each) {
  checkpoint_map places =
      find_places({.sort = start_point::kind::latest}, *job.input, *job.extents);
  require_whole_history(job, each, places);
  return places;
}

void record_start(const preflight& job, job_target& each, const checkpoint_map& first) {
  each.link->prepare();
  each.is_prepared = true;
  const job_history history = present_history(job, each);
  each.link->records().write_history(history);
  if (!first.empty() && despite_rivals([&] {
        return set_first_checkpoints(each.link->store(), in_order_of_growth(first, history),
                                     draw_token);
      }))
    each.link->findings().write_marks(marks_at(first));
}

void enrol(preflight& job, const node_report& self) {
  std::map<target_id, checkpoint_map> fresh;
  for (const job_target& each : job.targets)
    if (each.read_checkpoints().empty())
      fresh[each.id] = first_places(job, each);
  for (job_target& each : job.targets) {
    each.link->prepare();
    each.is_prepared = true;
  }
  refuse_aliases(job, self);
  for (job_target& each : job.targets)
    record_start(job, each, fresh[each.id]);
}

void announce_everywhere(const preflight& job, const node_report& report) {
  std::vector<std::future<void>> attempts;
  for (const job_target& each : job.targets) {
    node_report addressed = report;
    addressed.target = each.id;
    std::packaged_task<void()> attempt{
        [link = each.open(), addressed] { link->records().announce(addressed); }};
    attempts.push_back(attempt.get_future());
    std::thread{std::move(attempt)}.detach();
  }
  const auto deadline = steady_clock::now() + announcing_patience;
  for (const std::future<void>& attempt : attempts)
    attempt.wait_until(deadline);
}

} // namespace penstock
