#pragma once

#include "tests/bench/figures.hpp"
#include "tests/bench/workload.hpp"

#include <chrono>
#include <functional>

namespace penstock::test {

/// What a contestant knows of its own run.
struct lap {
  double seconds = 0;
  /// Of its own process, where it has one.
  std::optional<double> cpu_seconds;
  std::optional<double> peak_mb;
  /// It failed, or stood still for a minute.
  bool gave_up = false;
};

struct contestant {
  std::string name;
  /// Applies the work through the job's `url`.
  std::function<lap(const workload&, trial&)> run;
  /// Only the peer's wrong rows are a result. Anyone else's fail the benchmark.
  bool may_be_wrong = false;
  /// Before each run, and outside its figures.
  std::function<void()> prepare = [] {};
};

struct heat {
  std::string name;
  const workload* work = nullptr;
  std::vector<contestant> field;
  /// To the server, if it is to seem far away.
  std::chrono::milliseconds round_trip{};
  /// To save time: of the ready-made SQL, only the first round's fastest runs again.
  bool drops_slow_ceilings = false;
};

constexpr const char* speed_measure = "events a second";
constexpr const char* cpu_measure = "CPU us an event";
constexpr const char* wrong_measure = "wrong rows";
constexpr const char* memory_measure = "peak resident MB";

/// Three, unless PENSTOCK_ROUNDS says otherwise.
[[nodiscard]] int rounds();
[[nodiscard]] double seconds_since(std::chrono::steady_clock::time_point start);

/// Runs everyone once in each round, into new tables, and records the figures. PENSTOCK_ONLY
/// chooses those whose name, `heat: contestant`, contains it.
void race(const std::vector<heat>& heats, int round_count = rounds());

/// From its start to its exit, with default settings.
[[nodiscard]] contestant penstock_program();
[[nodiscard]] contestant ready_made_sql(int connections);
/// Those on 1, 2 and 4 connections, and Penstock.
[[nodiscard]] std::vector<contestant> without_peer();
/// The name of the ready-made SQL that was fastest in a heat.
[[nodiscard]] std::string ceiling_of(const std::string& heat_name);

[[nodiscard]] figure_name speed_of(const std::string& heat_name,
                                   const std::string& who = "Penstock");

/// Sees from the server's counters whether rows are being written.
class stall_watch {
public:
  explicit stall_watch(database& target)
      : session_{target.connect()}, is_postgresql_{target.is_postgresql()} {}

  /// Returns the seconds since the last progress.
  double look();
  /// From the first progress on.
  [[nodiscard]] double longest() const { return longest_; }

private:
  [[nodiscard]] std::int64_t count_rows();

  std::unique_ptr<connection> session_;
  bool is_postgresql_;
  std::optional<std::int64_t> rows_;
  std::chrono::steady_clock::time_point moved_at_ = std::chrono::steady_clock::now();
  bool has_moved_ = false;
  double longest_ = 0;
};

} // namespace penstock::test
