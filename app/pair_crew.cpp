#include "app/pair_crew.hpp"

#include "app/enrolment.hpp"
#include "app/node_display.hpp"
#include "connectors/registry.hpp"
#include "connectors/tokens.hpp"
#include "core/fencing.hpp"
#include "core/text.hpp"
#include "migration/id_counters.hpp"
#include "migration/switch_gates.hpp"
#include "migration/way_back.hpp"
#include "state/folders.hpp"
#include "state/node_identity.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <unistd.h>

#include <algorithm>
#include <future>
#include <ranges>
#include <thread>

namespace penstock {
namespace {

using enum sync_side;

constexpr std::chrono::milliseconds glance_interval{5};
/// When nothing answers that knows, and a side must open all the same.
constexpr std::size_t assumed_partitions = 256;
constexpr unfinished_work may_abort{
    "no bucket moves",
    "see `penstock status` of both jobs, or raise `budget` under [cutover]; then run it again",
    "`budget`"};
constexpr unfinished_work must_finish{"the moving buckets may stay closed",
                                      "run it again, which finishes or aborts the move"};

constexpr unfinished_work late_hook{
    "the writers that the hook serves may stay stopped",
    "correct the hook, or raise `patience` under [sync]; then run it again",
    "`patience` for a hook"};

/// Neither a signal nor the budget ends it.
const pace& steadfast() {
  static const pace time{{}, {}, must_finish};
  return time;
}

bool has_fixed_rows(const job& reverse) {
  return std::ranges::any_of(reverse.rules, [](const rule& by) {
    return by.sync && (by.sync->owner == tenure::new_side || by.sync->owner == tenure::both);
  });
}

std::filesystem::path log_of(const job& plan) {
  return plan.state_dir / "run.log";
}

/// Too few markers would miss some of them. A recovery must not depend on the brokers, nor a forced
/// rollback on the job's target, so either will do.
std::size_t count_partitions(const job& plan) {
  try {
    const auto link = open_target(plan.targets.front(), plan.name);
    if (const std::size_t count = link->is_prepared() ? link->store().read_checkpoints().size() : 0)
      return count;
  } catch (const outage&) { // NOLINT(bugprone-empty-catch): the stream is asked instead.
  }
  try {
    const auto input = open_source(plan);
    std::ignore = input->check();
    return input->extents().size();
  } catch (const std::runtime_error&) {
    return assumed_partitions;
  }
}

} // namespace

pair_crew::pair_crew(std::shared_ptr<job_pair> jobs, std::stop_token stop)
    : jobs_{std::move(jobs)}, stop_{std::move(stop)}, time_{stop_, {}, may_abort} {}

template <class Work>
auto pair_crew::within_time(Work work) {
  std::packaged_task<decltype(work())()> task{
      [jobs = jobs_, work = std::move(work)] { return work(); }};
  auto done = task.get_future();
  std::thread{std::move(task)}.detach();
  while (done.wait_for(glance_interval) != std::future_status::ready)
    time_.check();
  try {
    return done.get();
  } catch (const rows_in_the_way&) {
    account_.met_rows = true;
    throw;
  }
}

target& pair_crew::link_to(const endpoint& server) {
  std::unique_ptr<target>& link = links_[&server];
  if (!link)
    link = open_target(server, jobs_->plan_of(old_side).name);
  return *link;
}

std::vector<move_entry> pair_crew::read_trail() {
  const endpoint& keeper = jobs_->plan_of(old_side).sources.front();
  // In this order, since an entry is written before its markers.
  const std::int64_t epoch =
      time_.persist([&] { return link_to(keeper).sync().read_state().epoch; });
  std::vector<move_entry> trail =
      time_.persist([&] { return link_to(keeper).sync().read_trail(); });
  if (epoch > (trail.empty() ? 0 : trail.back().sequence))
    throw failure{
        {keeper.location,
         fmt::format("source {} has the markers of a cut-over that its `_penstock.cutovers` lacks",
                     keeper.name),
         may_abort.effect,
         "make the source that was first at the earlier cut-overs the first again, or restore that "
         "table"}};
  is_forced_ = !trail.empty() && trail.back().is_forced;
  return trail;
}

void pair_crew::check_readiness(sync_side to, const bucket_set& moved_then) {
  for (const sync_side side : {old_side, new_side})
    partitions_[side] = jobs_->open(side).extents->size();
  jobs_->check_tables();
  if (!time_.persist([&] { return has_running_nodes(jobs_->open(old_side)); }))
    throw failure{{.what = fmt::format("job {} is not running", jobs_->plan_of(old_side).name),
                   .effect = may_abort.effect,
                   .fix = "start it with `penstock run`"}};

  for (inquiry& asked : jobs_->inquiries(old_side, time_)) {
    if (to == new_side)
      require_full_comparison(asked);
    time_.persist([&] { refuse_ids_on_both_sides(asked, moved_then); });
  }
  if (to == old_side)
    return;

  const preflight& reverse = jobs_->open(new_side);
  for (const job_target& each : reverse.targets) {
    time_.persist([&] {
      inquiry asked{{*reverse.plan, each.address, each.job_name, each.tables}, time_};
      require_way_back(asked);
      refuse_ids_among_sources(asked.sides.sources(), *each.tables);
    });
  }
}

void pair_crew::record(const move_entry& entry) {
  if (is_forced_ && !entry.is_forced)
    require_new_comparison();
  move_entry signed_entry = entry;
  signed_entry.by = fmt::format("{}:{}", host_name(), getpid());
  const bool is_first = steadfast().persist([&] {
    target& keeper = link_to(jobs_->plan_of(old_side).sources.front());
    keeper.prepare();
    return keeper.sync().append(signed_entry);
  });
  if (!is_first)
    throw overtaken{};
  spdlog::info("{}{}{}", to_string(entry.step), entry.note.empty() ? "" : ": ",
               printable(entry.note));

  is_forced_ = entry.is_forced;
  const auto now = pace::clock::now();
  if (entry.step == move_step::stopping) {
    stopped_at_ = now;
    deadline_ = is_forced_ ? std::nullopt : std::optional{now + jobs_->terms().budget};
    time_ = pace{stop_, deadline_, may_abort};
  } else if (entry.step == move_step::committed || entry.step == move_step::aborting) {
    deadline_.reset();
    time_ = steadfast();
  } else if (entry.step == move_step::done || entry.step == move_step::aborted) {
    time_ = pace{stop_, {}, may_abort};
    if (const auto since = std::exchange(stopped_at_, std::nullopt))
      account_.paused = std::chrono::ceil<std::chrono::milliseconds>(now - *since);
  }
}

/// The new side keeps the writes that a forced rollback has lost, and no changed key names them.
void pair_crew::require_new_comparison() {
  for (const job_target& each : jobs_->open(old_side).targets) {
    steadfast().persist([&] {
      mark_map marks = each.link->findings().read_marks();
      for (verified_mark& mark : std::views::values(marks))
        mark.gap = draw_token();
      each.link->findings().write_marks(marks);
    });
  }
}

std::vector<std::function<void()>> pair_crew::publishers(sync_side on, const ownership& state) {
  const job& plan = jobs_->plan_of(on);
  if (!partitions_.contains(on))
    partitions_[on] = count_partitions(plan);
  std::vector<std::function<void()>> all;
  all.reserve(plan.sources.size());
  for (const endpoint& server : plan.sources) {
    all.emplace_back([link = &link_to(server), state, buckets = plan.buckets(),
                      count = partitions_[on], until = deadline_] {
      link->prepare();
      if (!link->sync().publish(state, buckets, count, until))
        throw overtaken{};
    });
  }
  return all;
}

/// On all servers at once, so that one which is down keeps no other closed.
void pair_crew::announce(sync_side on, const ownership& state) {
  std::vector<std::future<void>> attempts;
  for (const std::function<void()>& publish : publishers(on, state))
    attempts.push_back(
        std::async(std::launch::async, [publish, time = time_] { time.persist(publish); }));
  std::exception_ptr first;
  for (std::future<void>& attempt : attempts) {
    try {
      attempt.get();
    } catch (const overtaken&) {
      throw;
    } catch (const failure&) {
      first = first ? first : std::current_exception();
    }
  }
  if (!first)
    return;
  time_.check(); // The server may have ended a statement because the budget was over.
  std::rethrow_exception(first);
}

bool pair_crew::try_to_announce(sync_side on, const ownership& state) {
  bool have_all = true;
  auto server = jobs_->plan_of(on).sources.begin();
  for (const std::function<void()>& publish : publishers(on, state)) {
    try {
      publish();
    } catch (const outage& away) {
      spdlog::warn("{} cannot be closed: {}", server->name, printable(away.what()));
      have_all = false;
    }
    ++server;
  }
  return have_all;
}

checkpoint_wait pair_crew::wait_for(sync_side side) {
  return {&jobs_->open(side), time_, jobs_->terms().patience,
          [child = reverse_, log = log_of(jobs_->plan_of(new_side))] {
            if (const auto status = child ? child->status() : std::nullopt)
              throw failure{
                  {.what = fmt::format("the reverse job has ended, with status {}", *status),
                   .effect = may_abort.effect,
                   .fix = "see " + log.string()}};
          }};
}

bool pair_crew::await_marker(sync_side of, std::int64_t epoch) {
  return within_time([wait = wait_for(of), epoch] { return wait.for_marker(epoch); });
}

void pair_crew::drain_reverse() {
  wait_for(new_side).for_ends();
}

void pair_crew::start_jobs(const move_entry& /*move*/) {
  preflight& reverse = jobs_->open(new_side);
  for (job_target& each : reverse.targets) {
    time_.persist([&] {
      // Until a bucket moves, all that the new side has logged is an echo.
      if (each.read_checkpoints().empty())
        record_start(reverse, each,
                     has_fixed_rows(*reverse.plan) ? first_places(reverse, each)
                                                   : present_ends(reverse, each));
    });
  }
  if (!time_.persist([&] { return has_running_nodes(reverse); }))
    start_reverse();
}

void pair_crew::start_reverse() {
  const std::filesystem::path& file = jobs_->terms().reverse;
  if (jobs_->terms().hooks.contains("start")) {
    run_hook("start", {}, time_);
    return;
  }
  const job& plan = jobs_->plan_of(new_side);
  create_private_folder(plan.state_dir);
  child_process::launch wanted{{std::filesystem::read_symlink("/proc/self/exe"), "run", file},
                               jobs_->folder(),
                               {},
                               log_of(plan)};
  if (is_forced_)
    wanted.arguments.emplace_back("--sources-down");
  reverse_ = std::make_shared<child_process>(std::move(wanted));
  account_.started = reverse_->id();
  spdlog::info("started job {} as process {}; its log is {}", plan.name, reverse_->id(),
               log_of(plan).string());
}

void pair_crew::check_ahead(const move_entry& move) {
  within_time([jobs = jobs_, time = time_, move] {
    // Twice, since the later targets' turns give the earlier ones more to do.
    const int passes = jobs->plan_of(move.from()).targets.size() > 1 ? 2 : 1;
    for (int pass = 0; pass < passes; ++pass)
      for (inquiry& asked : jobs->inquiries(move.from(), time))
        catch_up_comparing(asked);
  });
}

void pair_crew::check_at_rest(const move_entry& move) {
  within_time([jobs = jobs_, time = time_, move] {
    std::vector<std::future<void>> checks;
    for (inquiry& asked : jobs->inquiries(move.from(), time)) {
      checks.push_back(std::async(std::launch::async, [&] {
        require_equal_at_rest(asked, move.moving);
        time.persist([&] { advance_ids(asked, move.moving); });
      }));
    }
    for (std::future<void>& check : checks)
      check.get();
  });
}

void pair_crew::run(hook which, const move_entry& move, sync_side owner) {
  constexpr std::array names{"stop", "publish", "resume"};
  run_hook(names.at(static_cast<std::size_t>(which)),
           {{"PENSTOCK_FROM", std::string{to_string(move.from())}},
            {"PENSTOCK_TO", std::string{to_string(owner)}},
            {"PENSTOCK_BUCKETS", to_string(move.moving)},
            {"PENSTOCK_EPOCH", std::to_string(move.sequence)}},
           which == hook::stop ? time_
                               : pace{{}, pace::clock::now() + jobs_->terms().patience, late_hook});
}

void pair_crew::run_hook(const std::string& name, std::map<std::string, std::string> variables,
                         const pace& time) {
  const auto given = jobs_->terms().hooks.find(name);
  if (given == jobs_->terms().hooks.end())
    return;
  const int status =
      child_process{{given->second, jobs_->folder(), std::move(variables)}}.await(time);
  if (status != 0)
    throw failure{{.what = fmt::format("the `{}` hook ended with status {}", name, status),
                   .effect = name == "start" || name == "stop"
                                 ? may_abort.effect
                                 : "the writers that it serves may stay stopped",
                   .fix = "correct that, and run this again"}};
}

void pair_crew::cut_off_reverse(const ownership& state) {
  const auto said = std::make_shared<const ownership>(state);
  std::vector<checkpoint_map> by_target;
  for (const job_target& each : jobs_->open(new_side).targets) {
    by_target.push_back(time_.persist([&] {
      job_store& store = each.link->store();
      transaction_scope scope{store};
      move_checkpoints(store, {}, draw_token); // Until then, a node could still move them.
      checkpoint_map places = store.read_checkpoints();
      for (checkpoint& point : std::views::values(places))
        if (point.passage.epoch() < state.epoch)
          point.passage = {said, point.resume_at.offset};
      store.write_checkpoints(places);
      scope.commit();
      return places;
    }));
  }
  account_.last_safe = lowest_of(by_target);
}

} // namespace penstock
