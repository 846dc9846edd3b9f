#include "core/text.hpp"
#include "tests/bench/debezium_messages.hpp"
#include "tests/bench/race.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <future>
#include <mutex>
#include <ranges>
#include <thread>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr int seconds_of_load = 15;
constexpr int most_probes_a_second = 200;
constexpr int idle_rate = 50;

/// Times some rows, from when each was due to be produced until a query shows it.
class stopwatch {
public:
  void start(std::int32_t id, steady_clock::time_point due) {
    const std::scoped_lock guard{mutex_};
    awaited_[id] = due;
  }

  /// Returns whether any row is still awaited.
  bool look(database& target) {
    std::unique_lock guard{mutex_};
    if (awaited_.empty())
      return false;
    const std::string query = fmt::format("SELECT id FROM orders0 WHERE id IN ({})",
                                          fmt::join(std::views::keys(awaited_), ","));
    guard.unlock();
    const lines seen = target.run(query);
    guard.lock();
    for (const std::string& id : seen)
      milliseconds_.push_back(seconds_since(awaited_.extract(std::stoi(id)).mapped()) * 1000);
    return !awaited_.empty();
  }

  [[nodiscard]] double percentile(std::size_t percent) {
    std::ranges::sort(milliseconds_);
    return milliseconds_.at(milliseconds_.size() * percent / 100);
  }

private:
  std::mutex mutex_;
  std::map<std::int32_t, steady_clock::time_point> awaited_;
  std::vector<double> milliseconds_;
};

void produce(workload& work, int rate, stopwatch& watch) {
  const int stride = std::max(rate / most_probes_a_second, 1);
  const auto start = steady_clock::now();
  for (int count = 0; count < rate * seconds_of_load; ++count) {
    const auto due = start + (std::chrono::nanoseconds{1s} * count / rate);
    std::this_thread::sleep_until(std::chrono::ceil<std::chrono::milliseconds>(due));
    const auto id = static_cast<std::int32_t>(work.history.last_rows.size());
    if (count % stride == 0)
      watch.start(id, due);
    publish({.after = work.history.last_rows.emplace_back(order{.id = id, .tag = id})}, work.terms,
            work.stream);
  }
}

void measure(const std::string& name, int rate, std::chrono::milliseconds look_interval) {
  workload work{{.events = 1000}};
  const auto job = work.new_trial();
  const auto running = job->start();
  REQUIRE(eventually([&] { return work.has_markers(job->target); }));
  stopwatch watch;
  auto load = std::async(std::launch::async, [&] { produce(work, rate, watch); });
  while (load.wait_for(look_interval) != std::future_status::ready)
    watch.look(job->target);
  load.get();
  REQUIRE(eventually([&] { return !watch.look(job->target); }));
  REQUIRE(eventually([&] { return work.count_wrong_rows(*job) == 0; }));
  record({name, "Penstock", speed_measure}, rate);
  record({name, "Penstock", "p50 ms"}, watch.percentile(50));
  record({name, "Penstock", "p99 ms"}, watch.percentile(99));
}

double full_speed() {
  const figure_name name{"inserts", "Penstock", speed_measure};
  if (!figure(name)) {
    const workload plain{{.events = usual_events()}};
    race({{name.work, &plain, {penstock_program()}}}, 1);
  }
  return figure(name).value().median;
}

TEST_CASE("latency") {
  const auto half_rate = static_cast<int>(full_speed() / 2);
  for (int round = 0; round < rounds(); ++round) {
    measure("half load", half_rate, 5ms);
    measure("nearly idle", idle_rate, 1ms);
  }
  for (const auto& [name, target] : {std::pair{"half load", 100}, {"nearly idle", 20}}) {
    print_figures(name);
    judge(fmt::format("p99 ms, {}", name), figure({name, "Penstock", "p99 ms"}).value().median,
          bound::at_most, target);
  }
}

} // namespace
} // namespace penstock::test
