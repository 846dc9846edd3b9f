// From outcomes to figures, verdicts and trends.
#include "replay/round_store.hpp"
#include "replay/round_tally.hpp"
#include "replay/trend.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/surroundings.hpp"

namespace penstock::test {
namespace {

using enum sql_outcome::kind;
using namespace std::chrono_literals;

/// Each pair is one statement's outcomes, on the old side and on the new.
statement_figures figures_from(const std::vector<std::pair<sql_outcome, sql_outcome>>& pairs,
                               bool is_new_first = false) {
  round_tally all{true};
  round_tally::entry& entry = all.enrol(1, [] { return statement_figures{"q1"}; });
  for (const bool is_new : {is_new_first, !is_new_first})
    for (std::int64_t number = 0; const auto& [before, after] : pairs) {
      ++number;
      all.record(entry, is_new ? sync_side::new_side : sync_side::old_side, number, {.sql = "sql"},
                 is_new ? after : before, "error of " + std::to_string(number));
    }
  return all.finish().at(0)->figures;
}

sql_outcome took(std::int64_t time_us) {
  return {.sort = done, .time_us = time_us};
}

sql_outcome gave(std::uint64_t set_hash, std::uint64_t order_hash = 0) {
  return {done, sql_outcome::result_use::in_order, 0, 100, set_hash, order_hash};
}

TEST_CASE("percentiles are at most a sixty-fourth too high") {
  latency_histogram times;
  for (std::int64_t each = 1; each <= 100'000; ++each)
    times.add(each);
  side_figures found;
  times.summarise(found);
  CHECK(std::tuple{found.min_us, found.mean_us, found.max_us} == std::tuple{1, 50'001, 100'000});
  CHECK((found.p95_us >= 95'000 && found.p95_us <= 95'000 * 65 / 64));
  CHECK((found.p99_us >= 99'000 && found.p99_us <= 100'000));
}

TEST_CASE("failures stay out of the times, and time-outs apart from incompatibilities") {
  const statement_figures found = figures_from({{took(10), took(30)},
                                                {took(10), {.sort = timeout, .time_us = 9000}},
                                                {took(10), {aborted}}});
  CHECK(found.new_side.runs == 3);
  CHECK(found.new_side.max_us == 30);
  CHECK(found.incompatible == 0);
  CHECK(judge(found, {}) == sql_verdict::timed_out);
}

TEST_CASE("only an error that the old side did not have is an incompatibility") {
  const bool is_new_first = GENERATE(false, true);
  CHECK(judge(figures_from({{{error}, {error}}}, is_new_first), {}) == sql_verdict::failing);
  CHECK(judge(figures_from({{{error}, took(1)}}, is_new_first), {}) == sql_verdict::unchecked);
  const statement_figures found =
      figures_from({{{error}, {error}}, {took(1), {error}}, {{error}, took(1)}}, is_new_first);
  CHECK(found.incompatible == 1);
  CHECK(found.new_side.failed.detail == "error of 2");
  CHECK(figures_from({{{.sort = error, .error_code = 1146}, {.sort = error, .error_code = 1064}}})
            .incompatible == 1);
}

TEST_CASE("other rows are a difference, and another order is only counted") {
  const statement_figures found =
      figures_from({{gave(1), gave(1)}, {gave(1, 2), gave(1, 3)}, {gave(1), gave(2)}});
  CHECK(std::tuple{found.compared, found.reordered, found.different, found.differing.number} ==
        std::tuple{3, 1, 1, 3});
}

TEST_CASE("slower statements rank by the time added, times the runs") {
  std::vector<statement_figures> all{
      figures_from({{took(1000), took(50'000)}}), figures_from({{took(100'000), took(109'000)}}),
      figures_from({{took(10), took(900)}}),
      figures_from(std::vector(100, std::pair{took(1000), took(3000)}))};
  rank(all, {});
  CHECK(added_us(all[0]) == 200'000);
  CHECK(added_us(all[1]) == 49'000);
  CHECK(judge(all[2], {}) == sql_verdict::ok);
  CHECK(judge(all[2], {.threshold_percent = 8}) == sql_verdict::slower);
  CHECK(judge(all[3], {}) == sql_verdict::ok);
  CHECK(judge(all[3], {.floor_ms = 0}) == sql_verdict::slower);
}

TEST_CASE("a delay is the client's only once the server has let the statement go") {
  const departure::moment due;
  pace_record kept{.sent = 10};
  record_departure(kept, {due, due + 900ms, due + 901ms});
  CHECK(kept.server_lag_ms == 900);
  CHECK_FALSE(has_client_lagged(kept));
  record_departure(kept, {due, due - 5ms, due + 200ms});
  CHECK(kept.client_lag_ms == 200);
  CHECK(has_client_lagged(kept));
}

TEST_CASE("a statement is fixed only by a round that could have shown its fault") {
  trend_chain chain{{}};
  owner_list owners;
  const auto after = [&](std::vector<statement_figures> statements, bool is_complete = true) {
    chain.add({{.is_complete = is_complete}, std::move(statements)}, owners);
    return chain.ranked().at(0)->standing;
  };
  const statement_figures equal = figures_from({{gave(1), gave(1)}});
  const statement_figures unequal = figures_from({{gave(1), gave(2)}});
  CHECK(after({equal}) == sql_standing::ok);
  CHECK(after({unequal}) == sql_standing::regressed);
  CHECK(after({}) == sql_standing::not_seen);
  CHECK(after({figures_from({{{skipped}, {skipped}}})}) == sql_standing::not_seen);
  CHECK(after({figures_from({{took(1), took(1)}})}) == sql_standing::not_seen);
  CHECK(after({equal}, false) == sql_standing::not_seen);
  CHECK(after({unequal}) == sql_standing::open);
  CHECK(after({equal}) == sql_standing::fixed);
}

TEST_CASE("format 1 of a round is read, and a round that is cut short is refused") {
  scratch_folder folder;
  std::filesystem::create_directory(folder.path() / "replay");
  const std::string stored =
      read_file(std::filesystem::path{PENSTOCK_TESTS_DIR} / "replay/round-1.jsonl");
  folder.write("replay/first.jsonl", stored);
  const round_store rounds{folder.path()};
  const replay_round found = rounds.load("first");
  CHECK(found.heading.new_side.servers.at(0).name == "new");
  CHECK(judge(found.statements.at(0), {}) == sql_verdict::different);
  folder.write("replay/cut.jsonl", stored.substr(0, stored.find('\n') + 1));
  CHECK_THROWS_WITH(rounds.load("cut"), mentions("cut short"));
}

} // namespace
} // namespace penstock::test
