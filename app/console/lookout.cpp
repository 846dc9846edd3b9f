#include "app/console/lookout.hpp"

#include "app/standing.hpp"
#include "core/bottleneck.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace penstock {
namespace {

using namespace std::chrono_literals;

constexpr auto shortest_rest = 2s;
constexpr auto longest_rest = 15s;
/// A look that takes long, as at thousands of partitions, is taken less often.
constexpr int rests_in_a_look = 20;
constexpr std::size_t remembered_looks = 300;
constexpr std::size_t most_shown_partitions = 200;
/// Less is what is always on its way.
constexpr double least_lag_seconds = 1;

lag_clock::moment wall_time() {
  return std::chrono::duration_cast<lag_clock::moment>(
      std::chrono::system_clock::now().time_since_epoch());
}

flow_facts gather_facts(const json& status, const json& node) {
  flow_facts facts;
  if (status.is_object()) {
    facts.is_behind = status.value("lag_seconds", 0.0) >= least_lag_seconds;
    for (const json& each : status.at("partitions"))
      if (each.at("stopped").is_string() && facts.stopped_partition.empty())
        facts.stopped_partition =
            fmt::format("{} is stopped: {}", each.at("topic").get<std::string>(),
                        each.at("stopped").get<std::string>());
  }
  if (node.is_null())
    return facts;
  facts.valve.is_paused = node.at("paused");
  if (const json& rate = node.at("messages_per_second"); !rate.is_null())
    facts.valve.messages_per_second = rate.get<std::int64_t>();
  facts.stream_trouble = node.at("stream_trouble");
  facts.target_trouble = node.at("target_trouble");
  facts.credit_used =
      node.at("in_flight_bytes").get<double>() / node.at("budget_bytes").get<double>();
  for (const json& each : node.at("targets"))
    facts.lanes_busy = std::max(facts.lanes_busy, each.at("busy").get<double>());
  return facts;
}

/// Those that are stopped come first, and then those furthest behind.
void shorten_partitions(json& status) {
  const std::size_t count = status.at("partitions").size();
  const auto stopped = std::ranges::count_if(
      status.at("partitions"), [](const json& each) { return each.at("stopped").is_string(); });
  status.update({{"partition_count", count}, {"stopped_partitions", stopped}});
  auto& all = status.at("partitions").get_ref<json::array_t&>();
  if (all.size() <= most_shown_partitions)
    return;
  std::ranges::sort(all, std::greater{}, [](const json& each) {
    return std::pair{each.at("stopped").is_string(),
                     each.at("lag").is_null() ? 0 : each.at("lag").get<std::int64_t>()};
  });
  all.resize(most_shown_partitions);
}

} // namespace

lookout::lookout(invocation job, std::shared_ptr<node_panel> node)
    : node_{std::move(node)}, call_{std::move(job)},
      thread_{std::bind_front(&lookout::watch, this)} {}

void lookout::hurry(std::optional<std::string> text) {
  const std::scoped_lock guard{mutex_};
  if (text) {
    call_.text = std::move(text);
    has_new_text_ = true;
  }
  is_hurried_ = true;
  woken_.notify_all();
}

json lookout::read() {
  const json node = node_ ? node_->read() : json();
  const std::scoped_lock guard{mutex_};
  const bottleneck found = find_bottleneck(gather_facts(status_, node));
  // Only a node can tell what slows it.
  const bool is_known = node_ || found.is_stuck;
  return {{"status", status_},
          {"node", node},
          {"bottleneck", is_known ? json{{"stage", to_string(found.stage)},
                                         {"why", found.why},
                                         {"stuck", found.is_stuck}}
                                  : json()},
          {"history", history_},
          {"problems", problems_}};
}

void lookout::watch(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const auto began = std::chrono::steady_clock::now();
    json status;
    try {
      status = look();
    } catch (const std::exception& trouble) { // The stream matters more than its picture.
      job_.reset();
      remember({}, problems_json(std::vector<diagnostic>{{.what = trouble.what()}}));
    }
    if (job_)
      remember(std::move(status), problems_json(job_->problems));

    const auto taken = std::chrono::duration_cast<std::chrono::seconds>(
        (std::chrono::steady_clock::now() - began) * rests_in_a_look);
    std::unique_lock guard{mutex_};
    // The first look also connects.
    woken_.wait_for(guard, stop,
                    history_.size() < 2 ? shortest_rest
                                        : std::clamp(taken, shortest_rest, longest_rest),
                    [&] { return std::exchange(is_hurried_, false); });
  }
}

void lookout::open(const invocation& call) {
  preflight& job = job_.emplace(call);
  if (job.plan && !job.plan->streams.empty())
    job.reach_stream();
  job.reach_targets();
}

/// What was published before this process started has waited longer than it can have seen.
void lookout::recall_ends() {
  clock_ = {};
  if (!job_->extents || !job_->plan->reads_kafka())
    return;
  for (const std::chrono::minutes age :
       std::array<std::chrono::minutes, 7>{168h, 24h, 6h, 1h, 15min, 5min, 1min}) {
    extent_map then = job_->input->extents_since(wall_time() - age);
    for (auto& [partition, offsets] : then)
      offsets = {.first = job_->extents->contains(partition) ? job_->extents->at(partition).first
                                                             : offsets.first,
                 .end = offsets.first};
    clock_.note(then, wall_time() - age);
  }
}

json lookout::look() {
  std::unique_lock guard{mutex_};
  const invocation call = call_;
  const bool is_new = std::exchange(has_new_text_, false);
  guard.unlock();

  if (is_new || !job_ || !job_->passed()) {
    open(call);
    if (is_new)
      job_->attempt({}, [&] { recall_ends(); });
  } else if (job_->input) {
    job_->attempt({}, [&] { job_->extents = job_->input->extents(); });
  }
  if (!job_->plan)
    return {};
  for (job_target& each : job_->targets)
    if (each.link && !each.is_prepared)
      job_->attempt(each.address.location, [&] { each.is_prepared = each.link->is_prepared(); });

  const lag_clock::moment now = wall_time();
  clock_.note(job_->extents.value_or(extent_map{}), now);
  auto standing = find_standing(*job_);
  if (!standing)
    return {};
  json status = std::move(standing->result);
  double longest = 0;
  for (json& each : status.at("targets")) {
    each.erase("partitions");
    if (const auto reached = standing->checkpoints.find(each.at("name"));
        reached != standing->checkpoints.end()) {
      const double seconds =
          std::chrono::duration<double>{clock_.lag(reached->second, now)}.count();
      each["lag_seconds"] = seconds;
      longest = std::max(longest, seconds);
    }
  }
  status.update({{"lag_seconds", longest},
                 {"seen_at", now.count()},
                 {"syncs", job_->plan->sync && !job_->plan->sync->reverse.empty()},
                 {"has_sources", !job_->plan->sources.empty()}});
  shorten_partitions(status);
  return status;
}

void lookout::remember(json status, json problems) {
  const json node = node_ ? node_->read() : json();
  const std::int64_t now = wall_time().count();
  const std::scoped_lock guard{mutex_};
  json point{{"at", now},
             {"events_per_second", {}},
             {"lag", status.is_null() ? json() : status.at("lag")}};
  if (!node.is_null()) {
    const std::int64_t events = node.at("read");
    const std::int64_t gained =
        std::max<std::int64_t>(events - std::exchange(earlier_events_, events), 0);
    if (!history_.empty())
      point["events_per_second"] =
          gained * 1000 /
          std::max<std::int64_t>(now - history_.back().at("at").get<std::int64_t>(), 1);
  }
  history_.push_back(std::move(point));
  if (history_.size() > remembered_looks)
    history_.pop_front();
  status_ = std::move(status);
  problems_ = std::move(problems);
}

} // namespace penstock
