#include "actors/pipeline.hpp"
#include "config/job_file.hpp"
#include "connectors/formats/formats.hpp"
#include "connectors/registry.hpp"
#include "tests/bench/race.hpp"
#include "tests/support/catch.hpp"

#include <ctime>
#include <thread>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;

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
          .make_decoder = [stream = plan.stream.value()] { return make_decoder(stream); },
          .state = std::make_shared<node_state>(plan.state_dir)};
}

TEST_CASE("pipeline") {
  const workload mix{{.kind = work::mix, .events = usual_events()}};
  const auto job = mix.new_trial();
  const figure_name name{"a discarding sink", "Penstock", "events a CPU-second"};
  for (int round = 0; round < rounds(); ++round) {
    pipeline_parts parts = discarding_parts(*job);
    const std::clock_t before = std::clock();
    const run_status end = pipeline{std::move(parts)}.wait(1h);
    record(name, mix.events() * CLOCKS_PER_SEC / static_cast<double>(std::clock() - before));
    REQUIRE(end.failures.empty());
    REQUIRE(end.counts.written + end.counts.merged == std::ssize(mix.history.steps));
  }
  print_figures(name.work);
  judge("events a CPU-second, to a discarding sink", figure(name).value().median, bound::at_least,
        300'000);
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
