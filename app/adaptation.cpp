#include "app/adaptation.hpp"

#include "app/enrolment.hpp"
#include "core/fencing.hpp"
#include "core/text.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace penstock {
namespace {

constexpr std::chrono::seconds rest_after_outage{2};
constexpr std::chrono::milliseconds poll_patience{20};

bool was_replaced(const job_target& each, const run_status& status) {
  transaction_scope scope{each.link->store()};
  return !lock_claims(each.link->store(), {status.claims.begin(), status.claims.end()}).empty();
}

bool has_changed(const job_target& each) {
  return each.link->describe(each.rules) != each.tables->definitions();
}

/// An ALTER TABLE, or an outage, can outlast the group's patience with a node that does not poll.
void stay_in_group(const std::stop_token& stop, source& input) {
  try {
    while (!stop.stop_requested())
      if (input.poll(false, poll_patience).recalled)
        input.hand_back();
  } catch (const failure&) { // NOLINT(bugprone-empty-catch): the next pipeline meets it again.
  }
}

void keep_announcing(const std::stop_token& stop, const preflight& job, node_report self) {
  const auto began = std::chrono::steady_clock::now();
  std::mutex unshared;
  std::unique_lock lock{unshared};
  std::condition_variable_any timer;
  while (!timer.wait_for(lock, stop, heartbeat_interval, [&] { return stop.stop_requested(); })) {
    self.lasted = std::chrono::duration_cast<std::chrono::milliseconds>(
        std::chrono::steady_clock::now() - began);
    announce_everywhere(job, self);
  }
}

/// Another node may have been first, and a statement whose answer was lost may have run. So it
/// goes on only while the tables are as they were when the statements were chosen.
void alter(const job_target& each, const std::vector<std::string>& statements) {
  if (statements.empty() || has_changed(each))
    return;
  try {
    for (const std::string& ddl : statements) {
      spdlog::info("altering the target: {}", printable(ddl));
      each.link->alter(ddl);
    }
  } catch (const failure&) {
    if (!has_changed(each))
      throw;
  }
}

/// They know the types better than a message does. If they are away, the message will do.
void learn_from_sources(preflight& job, const job_target& unfit) {
  if (!unfit.tables->names().is_schemaless)
    return;
  const std::vector<diagnostic> earlier = std::exchange(job.problems, {});
  job.reach_sources();
  for (job_target& each : job.targets)
    each.link = each.open();
  job.presume_tables();
  job.problems = earlier;
  unfit.link->prepare();
}

bool rebind(preflight& job, run_status& status) {
  const std::vector<diagnostic> earlier = std::exchange(job.problems, {});
  job.bind_tables();
  const std::vector<diagnostic> found = std::exchange(job.problems, earlier);
  if (has_errors(found)) {
    status.failures = found;
    return false;
  }
  spdlog::info("the target's tables have changed; going on with their new definitions");
  return true;
}

} // namespace

bool adapt_to_targets(preflight& job, run_status& status, node_report self, stop_signals& signals) {
  const bool shares_partitions = job.input->is_shared();
  const std::jthread polling{stay_in_group, std::ref(*job.input)};
  self.doing = activity::blocked;
  self.cause = status.statements.empty()
                   ? "it is reading the targets' tables"
                   : "it is altering target " + job.targets.at(status.unfit).address.name;
  const std::jthread announcing{keep_announcing, std::cref(job), self};
  for (;;) {
    try {
      job_target& unfit = job.targets.at(status.unfit);
      unfit.link = unfit.open();
      if (!shares_partitions && was_replaced(unfit, status))
        return false;
      learn_from_sources(job, unfit);
      alter(unfit, status.statements);
      for (job_target& each : job.targets) // The servers may have dropped them meanwhile.
        each.link = each.open();
      return std::ranges::any_of(job.targets, has_changed) && rebind(job, status);
    } catch (const failure& refused) {
      if (!status.statements.empty())
        status.failures.push_back(refused.problem());
      return false;
    } catch (const outage& trouble) {
      spdlog::warn("waiting for the target: {}", printable(trouble.what()));
      if (signals.take(rest_after_outage))
        return false;
    }
  }
}

} // namespace penstock
