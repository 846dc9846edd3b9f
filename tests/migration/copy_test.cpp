#include "connectors/registry.hpp"
#include "tests/migration/compared_trial.hpp"
#include "tests/rig/messages.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <csignal>

namespace penstock::test {
namespace {

using Catch::Contains;

constexpr int source_rows = 60;

struct copy_trial : compared_trial {
  explicit copy_trial(const std::string& engine,
                      const std::string& definition = "CREATE TABLE t (id INT PRIMARY KEY, n INT)")
      : compared_trial{engine, {definition}} {
    input = R"(files = ["p0"])";
    tune("[copy]\nworkers = 1\nchunk_rows = 10");
  }

  void fill_source() {
    fill("t", source_rows);
    target.run("DELETE FROM t");
  }

  void set(int id, int n) {
    source.run(fmt::format("REPLACE INTO t VALUES ({}, {})", id, n));
    publish(0, insert("t", fmt::format(R"({{"id":"{}","n":"{}"}})", id, n)));
  }

  void remove(int id) {
    source.run(fmt::format("DELETE FROM t WHERE id = {}", id));
    publish(0, erase("t", fmt::format(R"({{"id":"{}"}})", id)));
  }

  /// Keeps the statement's locks until the session ends.
  [[nodiscard]] std::unique_ptr<connection> block(const std::string& sql) const {
    auto session = target.connect();
    session->begin({});
    session->run({sql});
    return session;
  }

  [[nodiscard]] bool is_blocked() {
    return eventually([&] {
      return !target
                  .run(fmt::format("SELECT 1 FROM information_schema.processlist WHERE time >= 1 "
                                   "AND id <> CONNECTION_ID() AND info LIKE '%{}%'",
                                   target.name()))
                  .empty();
    });
  }

  [[nodiscard]] bool is_right() { return rows("t") == source.run("SELECT * FROM t ORDER BY 1"); }
};

TEST_CASE("copy refuses rows that are there, and replaces them when asked to") {
  for (const std::string& engine : engines()) {
    CAPTURE(engine);
    copy_trial job{engine, "CREATE TABLE t (id INT PRIMARY KEY, n INT UNIQUE)"};
    job.fill_source();
    job.target.run("INSERT INTO t VALUES (1, 55), (55, 1), (99, 2)");
    job.publish(0, insert("t", R"({"id":"98","n":"1"})"));
    CHECK(job.run_to_end().status == 1);

    const ending refused = job.command("copy");
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, Contains("--replace"));
    const ending done = job.command("copy", "--replace --json");
    CAPTURE(done.err);
    CHECK(nlohmann::json::parse(done.out).at("rows_held") == 0);
    CHECK(job.is_right());
  }
}

TEST_CASE("copy goes on after kill -9 at each step, and run then brings what it missed") {
  const lines engines = server_engines();
  if (engines.empty())
    return;
  const auto [step, options, lock] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>({
          {"before the checkpoints", "", "INSERT INTO _penstock.jobs VALUES (DATABASE(), '')"},
          {"before the claims", "",
           "REPLACE INTO _penstock.owners VALUES (DATABASE(), '', 'p0', -1, 1)"},
          {"in the first chunk", "", "INSERT INTO t VALUES (1, 0)"},
          {"in a later chunk", "", "INSERT INTO t VALUES (35, 0)"},
          {"among the removals", "--replace", "SELECT * FROM t WHERE id = 99 FOR UPDATE"},
      }));
  CAPTURE(step);
  copy_trial job{engines.front()};
  job.fill_source();
  job.set(2, 20);
  open_target(job.target.address(), job.target.name())->prepare();
  if (!options.empty())
    job.target.run("INSERT INTO t VALUES (99, 0)");

  auto session = job.block(lock);
  const auto first = job.start("copy", options);
  REQUIRE(job.is_blocked());
  first->signal(SIGKILL);
  CHECK(first->wait().status == 128 + SIGKILL);
  session.reset();

  job.set(3, 30);
  job.remove(4);
  job.remove(50);
  const ending second = job.command("copy", options + " --json");
  CAPTURE(second.err);
  REQUIRE(second.status == 0);
  if (step == "in a later chunk")
    CHECK(nlohmann::json::parse(second.out).at("resumed") == true);
  CHECK(job.command("copy", options).status == 0); // As after a kill at the very end.
  CHECK(job.run_to_end().status == 0);
  CHECK(job.is_right());
}

TEST_CASE("copy goes on carefully when a node starts, and reloads a table beside it") {
  for (const std::string& engine : server_engines()) {
    CAPTURE(engine);
    copy_trial job{engine};
    job.fill_source();

    auto session = job.block("INSERT INTO t VALUES (31, 0)");
    const auto copying = job.start("copy", "--json");
    REQUIRE(job.is_blocked());
    job.remove(35);
    job.set(36, 0);
    job.remove(55);
    const auto node = job.start();
    session.reset();
    CHECK(copying->finish().status == 0);
    CHECK(eventually([&] { return job.checkpointed() == 3; }));
    CHECK(job.is_right());

    job.target.run("DELETE FROM t WHERE id < 20");
    const ending again = job.command("copy", "--replace --json");
    CHECK(nlohmann::json::parse(again.out).at("careful") == true);
    CHECK(job.is_right());
    CHECK_FALSE(node->has_ended());
  }
}

TEST_CASE("a unique value that moves to another row between two chunks is no conflict") {
  for (const std::string& engine : server_engines()) {
    copy_trial job{engine, "CREATE TABLE t (id INT PRIMARY KEY, n INT UNIQUE)"};
    job.fill_source();
    auto session = job.block("INSERT INTO t VALUES (25, 0)");
    const auto copying = job.start("copy");
    REQUIRE(job.is_blocked());
    job.remove(5);
    job.set(55, 5);
    session.reset();
    CHECK(copying->finish().status == 0);
    CHECK(job.is_right());
  }
}

TEST_CASE("repair refuses a job file that has lost its [sync]") {
  for (const std::string& engine : server_engines()) {
    copy_trial job{engine};
    job.fill_source();
    const std::string one_way =
        std::exchange(job.settings, job.settings + "[sync]\nreverse = 'back.toml'\n");
    REQUIRE(job.command("copy").status == 0);
    job.target.run("INSERT INTO t VALUES (99, 0)");
    job.settings = one_way;
    CHECK(job.command("repair", "--apply").status == 2);
    CHECK(job.rows("t").back() == "99|0");
  }
}

TEST_CASE("X1: chunks end where the server's collation says") {
  for (const std::string& engine : server_engines()) {
    copy_trial job{engine,
                   "CREATE TABLE t (k VARCHAR(4) COLLATE utf8mb4_general_ci PRIMARY KEY, n INT)"};
    job.tune("[copy]\nworkers = 1\nchunk_rows = 2");
    job.source.run("INSERT INTO t VALUES ('b1', 0), ('c1', 0), ('d1', 0), ('e1', 0), ('W1', 0)");

    // Each chunk is a transaction, so the rows before the blocked one show its bounds.
    auto session = job.block("INSERT INTO t VALUES ('W1', 9)");
    const auto copying = job.start("copy");
    REQUIRE(job.is_blocked());
    CHECK(job.rows("t") == lines{"b1|0", "c1|0", "d1|0", "e1|0"});
    job.source.run("UPDATE t SET n = 1 WHERE k = 'W1'");
    job.publish(0, update("t", R"({"k":"W1","n":"1"})", R"({"n":"0"})"));
    session.reset();
    CHECK(copying->finish().status == 0);
    CHECK(job.run_to_end().status == 0);
    CHECK(job.rows("t") == lines{"b1|0", "c1|0", "d1|0", "e1|0", "W1|1"});
  }
}

TEST_CASE("V3: a copied and a streamed time are the same, in whatever zone the host is") {
  for (const std::string& engine : server_engines()) {
    copy_trial job{engine, "CREATE TABLE t (id INT PRIMARY KEY, ts TIMESTAMP NULL, dt DATETIME)"};
    job.input += "\ntime_zone = '+09:00'";
    job.variables = {"TZ=EST5"};
    job.source.run("SET time_zone = '+09:00'");
    job.source.run("INSERT INTO t VALUES (1, '2031-04-02 09:00:00', '2031-04-02 09:00:00')");
    CHECK(job.command("copy").status == 0);
    job.publish(0,
                insert("t", R"({"id":"2","ts":"2031-04-02 09:00:00","dt":"2031-04-02 09:00:00"})"));
    CHECK(job.run_to_end().status == 0);
    job.target.run("SET time_zone = '+00:00'");
    CHECK(job.rows("t") == lines{"1|2031-04-02 00:00:00|2031-04-02 09:00:00",
                                 "2|2031-04-02 00:00:00|2031-04-02 09:00:00"});
  }
}

} // namespace
} // namespace penstock::test
