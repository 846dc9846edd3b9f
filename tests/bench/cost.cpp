#include "actors/pipeline.hpp"
#include "config/job_file.hpp"
#include "connectors/formats/formats.hpp"
#include "connectors/registry.hpp"
#include "tests/bench/race.hpp"
#include "tests/support/catch.hpp"

#include <ctime>
#include <deque>
#include <thread>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;

/// Reads another source to its end at once, and then hands that out from memory.
class stored_source final : public source {
public:
  explicit stored_source(source& origin) : extents_{origin.extents()} {
    for (const auto& [partition, offsets] : extents_)
      origin.read({{.owner = std::make_shared<claim>(claim{partition}), .end = offsets.end}});
    for (std::size_t ended = 0; ended < extents_.size();) {
      for (parcel& arrival : origin.poll(true, 1s).parcels) {
        ended += arrival.at_end ? 1 : 0;
        parcels_.push_back(std::move(arrival));
      }
    }
  }

  std::vector<diagnostic> check() override { return {}; }
  extent_map extents() override { return extents_; }
  extent_map extents_since(std::chrono::milliseconds) override { return extents_; }
  void join() override {}
  [[nodiscard]] bool is_shared() const override { return false; }
  void stop_reading(const claim_ptr&) override {}
  void mirror(const checkpoint_map&) override {}

  void read(std::vector<reading> readings) override {
    for (const reading& wanted : readings)
      owners_[wanted.owner->partition] = wanted.owner;
  }

  arrivals poll(bool has_credit, std::chrono::milliseconds patience) override {
    if (!has_credit || owners_.empty() || parcels_.empty()) {
      std::this_thread::sleep_for(patience);
      return {};
    }
    arrivals found;
    parcel& next = found.parcels.emplace_back(std::move(parcels_.front()));
    next.owner = owners_.at(next.owner->partition);
    parcels_.pop_front();
    return found;
  }

private:
  extent_map extents_;
  std::deque<parcel> parcels_;
  std::map<partition_id, claim_ptr> owners_;
};

/// All that `run` does, from Kafka to the shadow keys, but with sinks that write nothing.
pipeline_parts discarding_parts(trial& job) {
  std::vector<diagnostic> problems;
  const auto plan = read_job_file(job.write_job_file(), variable, problems).value();
  const auto link = open_target(plan.targets.at(0), plan.name);
  const std::shared_ptr<source> input = open_source(plan);
  const extent_map ends = input->extents();
  checkpoint_map starts;
  std::vector<partition_id> partitions;
  for (const auto& [partition, offsets] : ends) {
    starts.try_emplace(partition);
    partitions.push_back(partition);
  }
  return {.targets = {{.tables =
                           std::make_shared<catalog>(plan.rules, link->describe(plan.rules),
                                                     link->names(), partitioning::by_key, problems),
                       .make_sink = [starts](const catalog&) { return make_dry_sink(starts); },
                       .lanes = plan.targets.at(0).lanes}},
          .terms = {.ends = ends, .shares_partitions = false},
          .input = input,
          .fixed_partitions = partitions,
          .make_unpacker =
              [plan](const partition_id& partition, const auto& tables) {
                return open_unpacker(plan, partition, tables);
              },
          .state = std::make_shared<node_state>(plan.state_dir)};
}

TEST_CASE("pipeline") {
  const workload mix{{.kind = work::mix, .events = usual_events()}};
  const auto job = mix.new_trial();
  const figure_name from_memory{"a discarding sink", "from memory", "events a CPU-second"};
  const figure_name from_kafka{from_memory.work, "from Kafka", from_memory.measure};
  const auto measure = [&](const figure_name& name, pipeline_parts parts) {
    const std::clock_t before = std::clock();
    const run_status end = pipeline{std::move(parts)}.wait(1h);
    record(name, mix.events() * CLOCKS_PER_SEC / static_cast<double>(std::clock() - before));
    REQUIRE(end.failures.empty());
    REQUIRE(end.counts.written + end.counts.merged == std::ssize(mix.history.steps));
  };
  for (int round = 0; round < rounds(); ++round) {
    measure(from_kafka, discarding_parts(*job));
    pipeline_parts parts = discarding_parts(*job);
    parts.input = std::make_shared<stored_source>(*parts.input);
    measure(from_memory, std::move(parts));
  }
  print_figures(from_memory.work);
  judge("events a CPU-second, from memory to a discarding sink", figure(from_memory).value().median,
        bound::at_least, 300'000);
}

TEST_CASE("memory") {
  const workload small{{.kind = work::mix, .events = usual_events()}};
  const workload large{{.kind = work::mix, .events = 10 * usual_events()}};
  const std::vector<heat> heats{{"a backlog", &small, {penstock_program()}},
                                {"ten times the backlog", &large, {penstock_program()}}};
  race(heats, 1);
  for (const heat& event : heats)
    judge("peak resident MB, with " + event.name,
          figure({event.name, "Penstock", memory_measure}).value().most, bound::at_most, 200);
}

TEST_CASE("idle") {
  // These are spans that are measured, not waits.
  constexpr auto settling = 10s;
  constexpr auto span = 10s;
  const workload few{{.events = 1000}};
  const auto job = few.new_trial();
  const auto running = job->start();
  REQUIRE(eventually([&] { return few.count_wrong_rows(*job) == 0; }));
  std::this_thread::sleep_for(settling);
  const figure_name name{"idle", "Penstock", "% of a core"};
  for (int round = 0; round < rounds(); ++round) {
    const double before = running->cpu_seconds();
    std::this_thread::sleep_for(span);
    record(name, (running->cpu_seconds() - before) / span.count() * 100);
  }
  print_figures(name.work);
  judge("% of a core, idle", figure(name).value().median, bound::at_most, 1);
}

} // namespace
} // namespace penstock::test
