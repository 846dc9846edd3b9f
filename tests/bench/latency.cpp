#include "tests/bench/race.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <future>
#include <mutex>
#include <ranges>
#include <span>
#include <thread>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr int seconds_of_load = 10;
constexpr auto burst_interval = 10ms;
constexpr const char* direct_name = "SQL, without Kafka";

struct load {
  std::string name;
  int events_a_second = 0;
  /// Both count towards the latency. They leave the cores to what is measured.
  std::chrono::milliseconds linger;
  std::chrono::milliseconds look_interval;
  std::optional<double> target_ms;
};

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
    // Without a column outside the key, the server would scan a table that it takes for small.
    const std::string query =
        fmt::format("SELECT id, pad FROM orders0 FORCE INDEX (PRIMARY) WHERE id IN ({})",
                    fmt::join(std::views::keys(awaited_), ","));
    guard.unlock();
    const lines seen = target.run(query);
    guard.lock();
    for (const std::string& line : seen)
      milliseconds_.push_back(seconds_since(awaited_.extract(std::stoi(line)).mapped()) * 1000);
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

std::vector<order> add_rows(workload& work, int count) {
  std::vector<order> added;
  auto& rows = work.history.last_rows;
  while (std::ssize(added) < count) {
    const auto id = static_cast<std::int32_t>(rows.size());
    rows.emplace_back(added.emplace_back(order{.id = id, .tag = id}));
  }
  return added;
}

/// Times the last row of each burst. `send` takes the range of rows that is due and not yet sent.
void pace(const load& asked, const std::vector<order>& rows, stopwatch& watch,
          const std::function<void(std::size_t, std::size_t)>& send) {
  const auto start = steady_clock::now();
  const auto rate = static_cast<std::size_t>(asked.events_a_second);
  std::size_t due_rows = 0;
  for (auto next = burst_interval; due_rows < rows.size();) {
    std::this_thread::sleep_until(start + next);
    const std::size_t sent = due_rows;
    for (; start + next <= steady_clock::now(); next += burst_interval) {
      const auto count =
          std::min(rate * static_cast<std::size_t>(next.count()) / 1000, rows.size());
      if (std::exchange(due_rows, count) < count)
        watch.start(rows[count - 1].id, start + next);
    }
    if (sent < due_rows)
      send(sent, due_rows);
  }
}

/// The same pace, sent straight to the server, shows how much of the latency is the server's.
void measure(const load& asked, const std::string& who) {
  workload work{{.events = 1000}, asked.linger};
  const auto job = work.new_trial();
  const auto running = job->start();
  REQUIRE(eventually([&] { return work.has_markers(job->target); }));
  const std::vector<order> rows = add_rows(work, asked.events_a_second * seconds_of_load);
  std::vector<keyed_message> messages;
  lines tuples;
  for (const order& row : rows) {
    if (who == direct_name)
      order_values{row, usual_note_bytes}.append_tuple(tuples.emplace_back());
    else
      messages.push_back(debezium_message({.after = row}, work.terms));
  }
  const auto session = job->target.connect();
  const auto send = [&](std::size_t first, std::size_t end) {
    if (who == direct_name)
      session->run({fmt::format("INSERT INTO orders0 VALUES {}",
                                fmt::join(std::span{tuples}.subspan(first, end - first), ","))});
    else
      for (const keyed_message& message : std::span{messages}.subspan(first, end - first))
        work.publish(message);
  };

  stopwatch watch;
  auto producer = std::async(std::launch::async, [&] { pace(asked, rows, watch, send); });
  while (producer.wait_for(asked.look_interval) != std::future_status::ready)
    watch.look(job->target);
  producer.get();
  for (const auto start = steady_clock::now(); watch.look(job->target);
       std::this_thread::sleep_for(asked.look_interval))
    REQUIRE(seconds_since(start) < 60);
  REQUIRE(eventually([&] { return work.count_wrong_rows(*job) == 0; }));
  record({asked.name, who, speed_measure}, asked.events_a_second);
  record({asked.name, who, "p50 ms"}, watch.percentile(50));
  record({asked.name, who, "p99 ms"}, watch.percentile(99));
}

int full_speed() {
  const workload plain{{.events = usual_events()}};
  race({{"full load", &plain, {penstock_program()}}}, 1);
  return static_cast<int>(figure({"full load", "Penstock", speed_measure}).value().median);
}

TEST_CASE("latency") {
  const int speed = full_speed();
  const std::array loads{load{"half load", speed / 2, 20ms, 10ms, 100},
                         load{"quarter load", speed / 4, 20ms, 10ms},
                         load{"nearly idle", 50, 0ms, 1ms, 20}};
  for (int round = 0; round < rounds(); ++round)
    for (const load& each : loads)
      for (const char* who : {"Penstock", direct_name})
        measure(each, who);
  for (const load& each : loads) {
    print_figures(each.name);
    if (each.target_ms)
      judge("p99 ms, " + each.name, figure({each.name, "Penstock", "p99 ms"}).value().median,
            bound::at_most, *each.target_ms);
  }
}

} // namespace
} // namespace penstock::test
