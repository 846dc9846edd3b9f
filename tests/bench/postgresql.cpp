#include "tests/bench/peer.hpp"
#include "tests/bench/race.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>

namespace penstock::test {
namespace {

struct course {
  work kind;
  /// In PENSTOCK_BENCH_WORK, which chooses some of them.
  const char* word;
  const char* name;
};

constexpr std::array courses{course{work::inserts, "inserts", "PostgreSQL, inserts"},
                             course{work::mix, "mix", "PostgreSQL, mix"},
                             course{work::reuse, "reuse", "PostgreSQL, reused values"},
                             course{work::hot, "hot", "PostgreSQL, hot keys"}};

/// The table shrinks with the events, so that a short run has the proportions of MySQL's.
scenario terms_for(work kind, std::int32_t events) {
  return {.kind = kind, .events = events, .standing_rows = events / 4, .engine = "postgresql"};
}

/// What a run costs Penstock however short it is. The others' times have nothing like it.
double seconds_to_start_and_exit() {
  const workload few{terms_for(work::inserts, 1)};
  const figure_name name{"PostgreSQL, start and exit", "Penstock", "seconds"};
  for (int round = 0; round < rounds(); ++round)
    record(name, penstock_program().run(few, *few.new_trial()).seconds);
  print_figures(name.work);
  return figure(name).value().median;
}

void judge_ceiling(const heat& event, double fixed_seconds) {
  const figure_name ceiling = speed_of(event.name, ceiling_of(event.name));
  judge(event.name + ", 0.85 of the ceiling", speed_of(event.name), ceiling, bound::at_least, 0.85);
  const auto ours = figure(speed_of(event.name));
  const auto theirs = figure(ceiling);
  if (!ours || !theirs)
    return;
  const double events = event.work->events();
  const double steady_seconds = (events / ours->median) - fixed_seconds;
  if (steady_seconds > fixed_seconds) // Or it would be mostly noise.
    fmt::print("  without Penstock's start and exit: {:.2f}\n",
               events / theirs->median / steady_seconds);
}

void judge_peer(const heat& event) {
  judge(event.name + ", ahead of the peer", speed_of(event.name), speed_of(event.name, peer_name),
        bound::at_least, 1);
  const std::vector<double> failures = runs_of({event.name, peer_name, "gave up"});
  if (const auto count = std::ranges::count(failures, 1.0); count > 0)
    fmt::print("  the peer gave up in {} of {} runs\n", count, failures.size());
  if (const auto wrong = figure({event.name, peer_name, wrong_measure}); wrong && wrong->most > 0)
    fmt::print("  the peer left up to {} wrong rows\n", wrong->most);
}

TEST_CASE("postgresql") {
  const std::string chosen = variable("PENSTOCK_BENCH_WORK").value_or("");
  const bool has_peer = !variable("PENSTOCK_BENCH_PEER").value_or("").empty();
  std::deque<workload> works;
  std::vector<heat> heats;
  for (const course& each : courses) {
    if (!chosen.empty() && chosen.find(each.word) == std::string::npos)
      continue;
    auto field = each.kind == work::reuse ? std::vector{penstock_program()} : without_peer();
    if (has_peer)
      field.push_back(peer(terms_for(work::mix, std::min(usual_events() / 2, 300'000))));
    heats.push_back({.name = each.name,
                     .work = &works.emplace_back(terms_for(each.kind, usual_events())),
                     .field = std::move(field),
                     .drops_slow_ceilings = true});
  }
  race(heats);
  const double fixed_seconds = seconds_to_start_and_exit();
  for (const heat& event : heats) {
    if (event.work->terms.kind != work::reuse)
      judge_ceiling(event, fixed_seconds);
    if (has_peer)
      judge_peer(event);
  }
}

} // namespace
} // namespace penstock::test
