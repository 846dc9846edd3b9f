#include "tests/bench/race.hpp"

#include "config/url.hpp"
#include "core/text.hpp"
#include "tests/bench/ceiling.hpp"
#include "tests/rig/relay.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <future>
#include <thread>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

/// Fewer may be mere heartbeats and checkpoints.
constexpr std::int64_t rows_of_progress = 100;

constexpr const char* sql_prefix = "ready-made SQL";

std::string sql_name(int connections) {
  return fmt::format("{}, {} at once", sql_prefix, connections);
}

bool is_dropped(const heat& event, const contestant& runner) {
  return event.drops_slow_ceilings && runner.name.starts_with(sql_prefix) &&
         runner.name != ceiling_of(event.name);
}

void run_once(const heat& event, const contestant& runner) {
  runner.prepare();
  const auto job = event.work->new_trial();
  std::optional<relay> distance;
  if (event.round_trip > 0ms)
    job->url = distance.emplace(job->target.address(), event.round_trip).url();
  stall_watch stalls{job->target};
  auto running = std::async(std::launch::async, runner.run, std::cref(*event.work), std::ref(*job));
  while (running.wait_for(200ms) != std::future_status::ready)
    stalls.look();
  const lap result = running.get();
  const std::int64_t wrong = event.work->count_wrong_rows(*job);
  fmt::print("{}: {}: {:.1f} s{}, {} wrong rows\n", event.name, runner.name, result.seconds,
             result.gave_up ? ", gave up" : "", wrong);

  const auto note = [&](const char* measure, double measured) {
    record({event.name, runner.name, measure}, measured);
  };
  if (runner.may_be_wrong)
    note("gave up", result.gave_up ? 1 : 0);
  else
    CHECK(wrong == 0);
  note("longest stall s", stalls.longest());
  note(result.gave_up ? "rows not applied" : wrong_measure, static_cast<double>(wrong));
  if (result.gave_up)
    return;
  note(speed_measure, event.work->events() / result.seconds);
  if (result.cpu_seconds)
    note(cpu_measure, *result.cpu_seconds / event.work->events() * 1e6);
  if (result.peak_mb)
    note(memory_measure, *result.peak_mb);
}

} // namespace

int rounds() {
  return std::stoi(variable("PENSTOCK_ROUNDS").value_or("3"));
}

double seconds_since(steady_clock::time_point start) {
  return std::chrono::duration<double>{steady_clock::now() - start}.count();
}

void race(const std::vector<heat>& heats, int round_count) {
  const std::string filter = variable("PENSTOCK_ONLY").value_or("");
  std::vector<std::pair<const heat*, const contestant*>> order;
  lines names;
  for (const heat& event : heats)
    for (const contestant& runner : event.field)
      if (names.emplace_back(event.name + ": " + runner.name).find(filter) != std::string::npos)
        order.emplace_back(&event, &runner);
  if (order.empty())
    throw std::runtime_error{fmt::format("PENSTOCK_ONLY is '{}', which is part of none of:\n{}",
                                         filter, fmt::join(names, "\n"))};
  for (int round = 0; round < round_count; ++round) {
    for (const auto& [event, runner] : order)
      run_once(*event, *runner);
    std::erase_if(order, [](const auto& entry) { return is_dropped(*entry.first, *entry.second); });
    std::ranges::reverse(order); // So that nobody always inherits the same run's dirty pages.
  }
  for (const heat& event : heats)
    print_figures(event.name);
}

contestant penstock_program() {
  return {"Penstock", [](const workload&, trial& job) {
            const auto start = steady_clock::now();
            const auto running = job.start("run", "--until-end");
            std::int64_t peak_kb = 0;
            for (; !running->has_ended(); std::this_thread::sleep_for(20ms))
              peak_kb = std::max(peak_kb, running->peak_resident_kb());
            const double seconds = seconds_since(start);
            const ending done = running->wait();
            if (done.status != 0)
              throw std::runtime_error{done.out + done.err};
            fmt::print("{}", done.out);
            return lap{seconds, done.cpu_seconds, static_cast<double>(peak_kb) * 1024 / 1e6};
          }};
}

contestant ready_made_sql(int connections) {
  return {sql_name(connections), [connections](const workload& work, trial& job) {
            const ready_sql statements{work.history.steps, work.terms, connections};
            const auto start = steady_clock::now();
            statements.send(parse_url(job.url, {}), job.target.name());
            return lap{seconds_since(start)};
          }};
}

std::vector<contestant> without_peer() {
  return {ready_made_sql(1), ready_made_sql(2), ready_made_sql(4), penstock_program()};
}

std::string ceiling_of(const std::string& heat_name) {
  return sql_name(std::ranges::max({1, 2, 4}, {}, [&](int connections) {
    const figure_name speed = speed_of(heat_name, sql_name(connections));
    // One that was dropped has no median to compare.
    return std::pair{runs_of(speed).size(), figure(speed).value_or(spread{}).median};
  }));
}

figure_name speed_of(const std::string& heat_name, const std::string& who) {
  return {heat_name, who, speed_measure};
}

std::int64_t stall_watch::count_rows() {
  // PostgreSQL's counters of rows lag by seconds. Its log grows by 256 bytes a row, or more.
  const statement query{is_postgresql_
                            ? "SELECT 'rows', div(pg_current_wal_insert_lsn() - '0/0', 256)"
                            : "SHOW GLOBAL STATUS LIKE 'Innodb_rows_%ted'"};
  std::int64_t rows = 0;
  for (const row& counter : session_->run(query))
    rows += parse_number<std::int64_t>(counter[1].bytes()).value();
  return rows;
}

double stall_watch::look() {
  const std::int64_t rows = count_rows();
  const double still = seconds_since(moved_at_);
  if (has_moved_)
    longest_ = std::max(longest_, still);
  rows_ = rows_.value_or(rows);
  if (rows < *rows_ + rows_of_progress)
    return still;
  rows_ = rows;
  moved_at_ = steady_clock::now();
  has_moved_ = true;
  return 0;
}

} // namespace penstock::test
