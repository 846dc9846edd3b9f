#include "app/console/node_panel.hpp"

#include "connectors/sink.hpp"
#include "state/node_state.hpp"
#include "state/shadow_log.hpp"

#include <nlohmann/json.hpp>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <utility>

namespace penstock {
namespace {

using clock = std::chrono::steady_clock;

constexpr std::chrono::seconds measuring_interval{2};

double seconds_since(clock::time_point start) {
  return std::chrono::duration<double>{clock::now() - start}.count();
}

/// Times another sink's batches. It keeps the registry alive, since it may outlast the panel.
class timed_sink final : public sink {
public:
  timed_sink(std::unique_ptr<sink> inner, std::shared_ptr<prometheus::Histogram> latency)
      : inner_{std::move(inner)}, latency_{std::move(latency)} {}

  std::vector<outcomes> apply(std::span<const batch> batches) override {
    const auto start = clock::now();
    std::vector<outcomes> results = inner_->apply(batches);
    latency_->Observe(seconds_since(start));
    return results;
  }

  retry_report retry(const retry_scope& scope) override { return inner_->retry(scope); }
  std::vector<claimed_progress> claim(std::span<const claim_ptr> claims) override {
    return inner_->claim(claims);
  }
  save_report save(std::span<const claimed_progress> progress) override {
    return inner_->save(progress);
  }
  void announce(const node_report& report) override { inner_->announce(report); }
  void keep_alive() override { inner_->keep_alive(); }
  void check_tables() override { inner_->check_tables(); }

private:
  std::unique_ptr<sink> inner_;
  std::shared_ptr<prometheus::Histogram> latency_;
};

} // namespace

node_panel::node_panel(pipeline_parts& parts)
    : intake_{std::make_shared<valved_source>(parts.input)}, state_{parts.state},
      registry_{std::make_shared<prometheus::Registry>()}, budget_bytes_{parts.terms.budget_bytes} {
  parts.input = intake_;
  auto& family = prometheus::BuildHistogram()
                     .Name("penstock_batch_duration_seconds")
                     .Help("Time that a target took for a batch of this node's changes.")
                     .Register(*registry_);
  for (target_id on = 0; on < parts.targets.size(); ++on) {
    target_parts& each = parts.targets[on];
    const std::string& name = parts.terms.targets.at(on);
    const std::shared_ptr<prometheus::Histogram> latency{
        registry_, &family.Add({{"target", name}}, prometheus::Histogram::BucketBoundaries{
                                                       0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1,
                                                       0.25, 0.5, 1, 2.5, 10})};
    meters_.push_back({name, std::max<std::size_t>(each.lanes, 1), latency.get()});
    each.make_sink = [make = each.make_sink, latency](const catalog& tables) {
      return std::make_unique<timed_sink>(make(tables), latency);
    };
  }
}

void node_panel::post(const run_status& status) {
  const std::scoped_lock guard{mutex_};
  status_ = status;
  if (clock::now() >= measured_at_ + measuring_interval)
    measure_lanes();
}

void node_panel::retire() {
  const std::scoped_lock guard{mutex_};
  state_.reset();
  if (intake_.use_count() == 1) // Otherwise a server still blocks an actor that uses it.
    intake_->retire();
}

void node_panel::measure_lanes() {
  const double passed = seconds_since(std::exchange(measured_at_, clock::now()));
  for (target_meter& each : meters_) {
    const double seconds = each.latency->Collect().histogram.sample_sum;
    each.busy = std::min((seconds - std::exchange(each.earlier_seconds, seconds)) / passed /
                             static_cast<double>(each.lanes),
                         1.0);
  }
}

std::string node_panel::why_unready() const {
  const std::scoped_lock guard{mutex_};
  if (status_.ended)
    return "it is stopping, or reading the targets' tables anew";
  if (!status_.blocked.empty())
    return "it waits for a target";
  if (!intake_->trouble().empty())
    return "it waits for the stream";
  return status_.claims.empty() && status_.member.empty() ? "it has no share of the stream yet"
                                                          : "";
}

json node_panel::read() {
  const intake_valve::setting valve = intake_->valve();
  const std::scoped_lock guard{mutex_};
  json targets = json::array();
  for (const target_meter& each : meters_)
    targets.push_back({{"name", each.name}, {"lanes", each.lanes}, {"busy", each.busy}});
  const tally& counts = status_.counts;
  return {{"read", counts.read},
          {"written", counts.written},
          {"merged", counts.merged},
          {"filtered", counts.filtered},
          {"held", counts.held},
          {"shadow_keys", state_ ? state_->shadow().recorded_keys() : 0},
          {"in_flight_bytes", status_.in_flight_bytes},
          {"budget_bytes", budget_bytes_},
          {"paused", valve.is_paused},
          {"messages_per_second",
           valve.messages_per_second ? json(*valve.messages_per_second) : json()},
          {"stream_trouble", intake_->trouble()},
          {"target_trouble", status_.blocked},
          {"targets", targets}};
}

} // namespace penstock
