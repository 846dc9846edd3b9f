// Parsing beside pt-query-digest, and the page of a large report.
#include "replay/round_store.hpp"
#include "replay/sql_template.hpp"
#include "tests/bench/race.hpp"
#include "tests/browser/browser.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

#include <fstream>
#include <random>
#include <thread>

namespace penstock::test {
namespace {

using std::chrono::steady_clock;

constexpr int statements = 200'000;
constexpr int sql_ids = 45'000;

/// The statements of sysbench's read-write transaction, on ten tables.
std::string draw_statement(std::mt19937& random, int step) {
  constexpr std::array shapes{
      "SELECT c FROM sbtest{0} WHERE id BETWEEN {1} AND {2}",
      "SELECT SUM(k) FROM sbtest{0} WHERE id BETWEEN {1} AND {2}",
      "SELECT c FROM sbtest{0} WHERE id BETWEEN {1} AND {2} ORDER BY c",
      "SELECT DISTINCT c FROM sbtest{0} WHERE id BETWEEN {1} AND {2} ORDER BY c",
      "UPDATE sbtest{0} SET k=k+1 WHERE id={1}",
      "UPDATE sbtest{0} SET c='{1:0>119}' WHERE id={1}",
      "DELETE FROM sbtest{0} WHERE id={1}",
      "INSERT INTO sbtest{0} (id, k, c, pad) VALUES ({1}, {2}, '{1:0>119}', '{2:0>59}')",
      "COMMIT",
      "BEGIN"};
  const auto id = random() % 1'000'000;
  const char* shape = step < 10 ? "SELECT c FROM sbtest{0} WHERE id={1}"
                                : shapes.at(static_cast<std::size_t>(step - 10));
  return fmt::format(fmt::runtime(shape), random() % 10, id, id + 99);
}

void write_log(const std::filesystem::path& path, bool is_slow, int count) {
  std::mt19937 random{first_seed()};
  std::ofstream log{path};
  for (int at = 0; at < count; ++at) {
    const std::string time = fmt::format("2026-04-02T09:{:02}:{:02}.{:06}Z", at / 600'000,
                                         at / 10'000 % 60, at % 10'000 * 100);
    const int thread = 1 + (at / 2000); // Sessions come and go.
    const std::string sql = draw_statement(random, at % 20);
    if (is_slow)
      log << fmt::format("# Time: {}\n# User@Host: app[app] @  [10.0.0.1]  Id: {:5}\n# Query_time: "
                         "0.000090  Lock_time: 0.000002 "
                         "Rows_sent: 1  Rows_examined: 1\n{}SET timestamp=1775120400;\n{};\n",
                         time, thread, at == 0 ? "use shop;\n" : "", sql);
    else
      log << fmt::format("{}\t{:5} Query\t{}\n", time, thread, sql);
  }
}

ending measure_command(const std::string& work, const std::string& who, const lines& words,
                       const std::optional<std::string>& program = {}) {
  const auto start = steady_clock::now();
  process running{words, {}, program};
  std::int64_t peak_kb = 0;
  for (; !running.has_ended(); std::this_thread::sleep_for(std::chrono::milliseconds{2}))
    peak_kb = std::max(peak_kb, running.peak_resident_kb());
  record({work, who, time_measure}, seconds_since(start));
  record({work, who, memory_measure}, static_cast<double>(peak_kb) / 1024);
  return running.wait();
}

void race_parsers(const std::string& work, bool is_slow) {
  const scratch_folder folder;
  const std::string log = folder.path() / "log";
  const auto parse = [&](const std::string& who, int count) {
    const ending end = measure_command(
        work, who, {"replay", "parse", log, "--out", folder.path() / "q.csv", "--json"});
    REQUIRE(json::parse(end.out).at("statements") == count);
  };
  write_log(log, is_slow, statements);
  for (int round = 0; round < rounds(); ++round) {
    parse("Penstock", statements);
    const ending end =
        measure_command(work, "pt-query-digest",
                        {"--no-version-check", "--type", is_slow ? "slowlog" : "genlog", log},
                        tool("pt-query-digest"));
    REQUIRE_THAT(end.out, mentions("Overall: 200.00k total"));
  }
  write_log(log, is_slow, 10 * statements);
  parse("Penstock, ten times the log", 10 * statements);
  print_figures(work);
  judge(work + ", times as fast as pt-query-digest", {work, "pt-query-digest", time_measure},
        {work, "Penstock", time_measure}, bound::at_least, 20);
  judge(work + ", memory at ten times the log",
        {work, "Penstock, ten times the log", memory_measure}, {work, "Penstock", memory_measure},
        bound::at_most, 1.1);
}

replay_round large_round() {
  replay_round made{
      {.label = "large", .started_at = "2026-04-02T09:00:00.000000Z", .is_complete = true}};
  for (std::int64_t at = 0; at < sql_ids; ++at) {
    const std::string table = fmt::format("orders_{}", at % 500);
    const std::string sql = fmt::format("SELECT o.id, o.state, i.price AS column_{} FROM {} o JOIN "
                                        "items i ON i.order_id = o.id WHERE o.user_id = "
                                        "7 AND o.created_at > '2026-04-02' ORDER BY o.id LIMIT 20",
                                        at, table);
    const sql_template shape{sql_terms{sql}};
    const side_figures before{
        100, 0, 0, 0, 0, 300, 500, 900, 1200, 2000, {at + 1, sql, std::string(240, 'p')}};
    side_figures after = before;
    after.mean_us += at % 50 == 0 ? at : 0;
    made.statements.push_back({spell_id(shape.id()),
                               "select",
                               shape.text(),
                               "shop",
                               {table, "items"},
                               {},
                               before,
                               after});
  }
  return made;
}

void time_page(const std::string& work) {
  scratch_folder folder;
  const std::string job =
      folder.write("job.toml", "name = 'large'\nstate_dir = '.'\n[[tables]]\nfrom = 'shop.*'\n");
  const std::string file = folder.path() / "report.html";
  const round_store store{folder.path()};
  store.make_room("large");
  store.save(large_round());
  browser page;
  for (int round = 0; round < rounds(); ++round) {
    REQUIRE(measure_command(work, "replay report --html", {"replay", "report", job, "--html", file})
                .status == 1);
    page.open("about:blank");
    const auto start = steady_clock::now();
    page.open("file://" + file);
    page.await_figure("matches", "45,000 of 45,000 SQL ids");
    record({work, "opening", time_measure}, seconds_since(start));
    const json taken =
        page.evaluate(R"(const start = performance.now(), field = document.getElementById("search");
      field.value = "orders_49 price";
      field.dispatchEvent(new Event("input"));
      return document.body.offsetHeight && (performance.now() - start) / 1000;)");
    page.await_figure("matches", "990 of 45,000 SQL ids");
    record({work, "filtering", time_measure}, taken.get<double>());
  }
  record({work, "the page", "MB"}, static_cast<double>(std::filesystem::file_size(file)) / 1e6);
  print_figures(work);
  judge(work + ", seconds to open", figure({work, "opening", time_measure}).value().median,
        bound::at_most, 3);
  judge(work + ", seconds to filter", figure({work, "filtering", time_measure}).value().median,
        bound::at_most, 0.2);
}

TEST_CASE("replay") {
  race_parsers("A general log", false);
  race_parsers("A slow log", true);
  time_page("A report of 45,000 ids");
}

} // namespace
} // namespace penstock::test
