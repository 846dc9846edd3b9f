#include "migration/chunks.hpp"
#include "migration/inquiry.hpp"
#include "state/verify_journal.hpp"
#include "tests/migration/compared_trial.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <numeric>
#include <thread>

namespace penstock::test {
namespace {

const std::string accounts = "CREATE TABLE acct (id INT PRIMARY KEY, n INT)";

TEST_CASE("C1: differences that cancel in an XOR of CRC32s are found") {
  compared_trial job{GENERATE(from_range(engines())), {accounts}};
  const bool swaps = GENERATE(true, false);
  job.source.run(fmt::format("INSERT INTO acct VALUES (1, 100), (2, {})", swaps ? 250 : 100));
  job.target.run(swaps ? "INSERT INTO acct VALUES (1, 250), (2, 100)"
                       : "INSERT INTO acct VALUES (1, 900), (2, 900)");
  CHECK(job.differences() == lines{R"(different {"id":"1"} n)", R"(different {"id":"2"} n)"});
  CHECK(job.command("repair", "--apply").status == 0);
  CHECK(job.rows("acct") == job.source.run("SELECT * FROM acct ORDER BY id"));
}

/// How many rows each chunk has on its larger side.
std::vector<std::int64_t> chunk_sizes(compared_trial& job, std::size_t rows) {
  const auto asked = job.open();
  REQUIRE(asked->pairs.at(0).how == table_pair::method::checksums);
  chunk_cutter cutter{{asked->pairs.data()}, rows};
  std::vector<std::int64_t> sizes;
  while (const auto part = cutter.next(asked->sides)) {
    const sighting seen = examine(asked->sides, *part);
    sizes.push_back(seen.rows_read);
  }
  return sizes;
}

TEST_CASE("X1: chunks follow the server's order of text keys") {
  for (const std::string& engine : server_engines()) {
    compared_trial job{
        engine, {"CREATE TABLE part (k VARCHAR(4) COLLATE utf8mb4_general_ci PRIMARY KEY, n INT)"}};
    job.on_both("INSERT INTO part VALUES ('b1', 0), ('c1', 0), ('d1', 0), ('e1', 0), ('W1', 0)");
    job.source.run("UPDATE part SET n = 1 WHERE k = 'W1'");
    CHECK(chunk_sizes(job, 2) == std::vector<std::int64_t>{2, 2, 1});
    job.tune("chunk_rows = 2");
    CHECK(job.differences() == lines{R"(different {"k":"W1"} n)"});
  }
}

TEST_CASE("no chunk is large on either side, whatever its key is made of") {
  const auto [definition, rows] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"a INT, b INT, PRIMARY KEY (a)", "(-9,0),(1,0),(2,0),(3,0),(4,0),(5,0),(900,0)"},
       {"a ENUM('z','m','a'), b SET('y','b'), PRIMARY KEY (a, b)",
        "('z',''),('z','y'),('z','b'),('m','y'),('m','y,b'),('a','y'),('a','b')"},
       {"a VARBINARY(4), b DATE, PRIMARY KEY (a, b)",
        "('','0000-00-00'),(X'00','2031-01-01'),(X'00','2031-01-02'),(X'0000','1999-01-01'),"
        "(X'27','2031-01-01'),(X'5C','2031-01-01'),(X'FF','2031-01-01')"},
       {"a BIT(8), b TIME(2), PRIMARY KEY (a, b)",
        "(1,'-10:00:00'),(1,'-02:00:00.5'),(1,'09:00:00'),(1,'100:00:00'),(2,'0:0:0'),(10,'0:0:0'),"
        "(200,'0:0:0')"}}));
  for (const std::string& engine : server_engines()) {
    CAPTURE(engine, definition);
    compared_trial job{engine, {"CREATE TABLE t (" + definition + ")"}};
    job.target.run("INSERT INTO t VALUES " + rows);
    const auto sizes = chunk_sizes(job, 2);
    CHECK(std::ranges::max(sizes) == 2);
    CHECK(std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0}) == 7);
    CHECK(job.differences().size() == 7);
  }
}

TEST_CASE("merged shards are compared under any collation, and a shared key is duplicated") {
  const std::string engine = GENERATE(from_range(engines()));
  const std::string collation = GENERATE("", " COLLATE utf8mb4_bin");
  compared_trial job{engine, {}};
  for (const char* shard : {"sku_0", "sku_1"})
    job.source.run(fmt::format("CREATE TABLE {} (code VARCHAR(8) PRIMARY KEY, n INT)", shard));
  job.target.run(fmt::format("CREATE TABLE sku (code VARCHAR(8){} PRIMARY KEY, n INT)",
                             job.target.is_sqlite() ? "" : collation));
  job.source.run("INSERT INTO sku_0 VALUES ('ant', 1), ('Cow', 3), ('elk', 5)");
  job.source.run("INSERT INTO sku_1 VALUES ('Bee', 2), ('dog', 4), ('elk', 5)");
  job.target.run("INSERT INTO sku VALUES ('ant',1), ('Bee',2), ('Cow',3), ('dog',5), ('elk',5)");
  job.rules = fmt::format("[[tables]]\nfrom = '{}.sku_*'\nto = '{}.sku'", job.source.name(),
                          job.target.name());
  job.tune("chunk_rows = 2");
  CHECK(job.differences() ==
        lines{R"(different {"code":"dog"} n)", R"(duplicated {"code":"elk"})"});
  const ending repaired = job.command("repair", "--apply");
  CHECK(repaired.status == 1);
  CHECK_THAT(repaired.out, mentions("repaired 1 of 2") && mentions("several source tables"));
}

TEST_CASE("rows are matched by the rule's key, names and columns, with or without an index") {
  compared_trial job{GENERATE(from_range(engines())), {}};
  job.source.run("CREATE TABLE pay (id INT PRIMARY KEY, ref INT UNIQUE, amt INT)");
  job.target.run("CREATE TABLE pay (mine INT, ref INT, amount INT)");
  job.source.run("INSERT INTO pay VALUES (1, 10, 5), (2, 20, 6), (3, 30, 7)");
  job.target.run("INSERT INTO pay VALUES (7, 10, 5), (8, 20, 6), (9, 20, 6), (6, 30, 0)");
  job.rules = "key = ['ref']\ndrop = ['id']\nrename = { amt = 'amount' }";
  CHECK(job.differences() ==
        lines{R"(different {"ref":"30"} amount)", R"(duplicated {"ref":"20"})"});
  CHECK_THAT(job.command("verify").out,
             mentions("dropped columns: id") && mentions("itself: mine"));
  CHECK(job.command("repair", "--apply").status == 2);

  job.target.run("INSERT INTO pay VALUES (1, NULL, 1)");
  CHECK_THAT(job.command("verify").err, mentions("has NULL in its key"));
}

TEST_CASE("no table, a skipped table, a table against itself or a time-out is never equal") {
  compared_trial job{GENERATE(from_range(engines())), {accounts}};
  job.fill("acct", 50);
  REQUIRE(job.command("verify").status == 0);
  CHECK(job.command("verify", "--table nothing").status == 2);
  CHECK(job.command("verify", "--changed").status == 2);
  CHECK(job.command("verify", "--rows-per-second 1 --timeout 300ms").status == 3);

  database& side = GENERATE(true, false) ? job.source : job.target;
  side.run("CREATE TABLE lonely (id INT PRIMARY KEY)");
  const ending skipped = job.command("verify");
  CHECK(skipped.status == 3);
  CHECK_THAT(skipped.err, mentions("lonely") && mentions("is skipped"));
  CHECK(job.command("verify", "--table acct").status == 0);

  job.from = job.target.name() + ".*";
  job.settings = fmt::format("[sources.old]\nurl = '{}'", job.url);
  const ending itself = job.command("verify");
  CHECK(itself.status == 2);
  CHECK_THAT(itself.err, mentions("the same table"));
}

TEST_CASE("a comparison says which source is away, which table has no key, and what it left out") {
  compared_trial job{GENERATE(from_range(engines())), {accounts, "CREATE TABLE heap (n INT)"}};
  CHECK_THAT(job.command("verify", "--table heap").err,
             mentions("whose rows cannot be matched") && !mentions("no table to compare"));
  CHECK_THAT(job.command("verify", "--table typo").err,
             mentions("no table to compare") && !mentions("heap"));
  job.on_both("DROP TABLE heap");

  CHECK_THAT(job.command("verify", "--known").err, mentions("no row was compared"));
  job.rules = "ignore = ['typo']";
  CHECK_THAT(job.command("verify").err, mentions("`ignore` has typo"));
  job.settings = "[sources.old]\nurl = 'sqlite:absent.db'";
  CHECK_THAT(job.command("verify").err, mentions(".toml:") && mentions("absent.db"));
}

TEST_CASE("a comparison that is stopped goes on from its last chunk, and keeps what it found") {
  compared_trial job{GENERATE(from_range(engines())), {accounts}};
  job.fill("acct", 3000);
  job.target.run("UPDATE acct SET n = 0 WHERE id IN (5, 2999)");
  job.tune("chunk_rows = 10\nworkers = 1\nmax_differences = 1");
  REQUIRE(job.differences("--rows-per-second 100") == lines{R"(different {"id":"5"} n)"});

  job.target.run("UPDATE acct SET n = 0 WHERE id = 6"); // In a chunk that is done.
  job.tune("chunk_rows = 100");
  const auto rest = nlohmann::json::parse(job.command("verify", "--resume --json").out);
  CHECK(rest["different"] == 2);
  CHECK(rest["complete"] == true);
  CHECK(rest["tables"][0]["source_rows"] == 3000);
  CHECK(job.differences("--resume").size() == 3);
}

TEST_CASE("a busy server or a replica that stands still holds the comparison up", "[alone]") {
  for (const std::string& engine : server_engines()) {
    compared_trial job{engine, {accounts}};
    job.tune("max_threads_running = 1");
    const std::string turn = "GET_LOCK('" + job.source.name() + "', 600)";
    job.source.run("DO " + turn);
    std::vector<std::jthread> busy(2);
    for (std::jthread& each : busy)
      each = std::jthread{[&] { job.source.connect()->run({"DO " + turn}); }};
    CHECK(eventually([&] {
      return job.target
                 .run("SELECT 1 FROM information_schema.processlist WHERE info LIKE 'DO "
                      "GET_LOCK(''" +
                      job.source.name() + "%'")
                 .size() == 2;
    }));
    const auto waiting = job.start("verify");
    CHECK(waiting->logs("threads running"));
    waiting->signal(SIGTERM);
    CHECK(waiting->finish().status == 3);
    job.source.reconnect();
    busy.clear();

    job.tune(fmt::format("replicas = ['{}']", job.url));
    CHECK_THAT(job.command("verify").err, mentions("is not a replica"));
    const bool is_mysql = engine == "mysql";
    job.target.run(fmt::format("CHANGE {} TO {}_HOST = '127.0.0.1'",
                               is_mysql ? "REPLICATION SOURCE" : "MASTER",
                               is_mysql ? "SOURCE" : "MASTER"));
    CHECK(job.start("verify")->logs("is not replicating"));
    job.target.run("RESET REPLICA ALL");
  }
}

TEST_CASE("users that may only read can verify, and the findings are kept for a repair") {
  for (const std::string& engine : server_engines()) {
    compared_trial job{engine, {accounts}};
    job.fill("acct", 3);
    job.target.run("DELETE FROM acct WHERE id = 2");
    const std::string user = fmt::format("'{}'@'127.0.0.1'", job.target.name());
    job.target.run("CREATE USER " + user + " IDENTIFIED BY 'reader'");
    job.target.run("GRANT SELECT ON *.* TO " + user);
    const std::string writer = job.url;
    job.url =
        fmt::format("mysql://{}:reader{}", job.target.name(), writer.substr(writer.find('@')));
    job.settings = fmt::format("state_dir = 'state'\n[sources.old]\nurl = '{}'", job.url);
    CHECK(job.differences() == lines{R"(missing {"id":"2"})"});
    CHECK(job.command("repair", "--known --apply").status == 2);
    job.url = writer;
    CHECK_THAT(job.command("repair", "--known --apply").out, mentions("repaired 1 of 1"));
    job.target.run("DROP USER " + user);
  }
}

TEST_CASE("rows too long for the server to hash do not pass for equal") {
  for (const std::string& engine : server_engines()) {
    compared_trial job{engine, {"CREATE TABLE doc (id INT PRIMARY KEY, body LONGBLOB)"}};
    job.source.run("INSERT INTO doc VALUES (1, REPEAT('a', @@max_allowed_packet DIV 100))");
    job.target.run("INSERT INTO doc VALUES (1, REPEAT('b', @@max_allowed_packet DIV 100))");
    const auto asked = job.open();
    const std::vector<std::size_t> many_bodies(101, 1);
    const auto hash = [&](const table_pair::side& side) {
      return asked->sides.reader(side).hash_range(*side.definition, many_bodies, {});
    };
    CHECK(hash(asked->pairs.at(0).sides.at(0)) != hash(asked->pairs.at(0).sides.at(1)));
  }
}

TEST_CASE("NULL is no value, also where only one side allows it") {
  for (const std::string& engine : server_engines()) {
    compared_trial job{engine, {"CREATE TABLE t (id INT PRIMARY KEY, n INT)"}};
    job.target.run("ALTER TABLE t MODIFY n INT NOT NULL");
    job.source.run("INSERT INTO t VALUES (1, NULL)");
    job.target.run("INSERT INTO t VALUES (1, 1)");
    CHECK(job.differences() == lines{R"(different {"id":"1"} n)"});
  }
}

TEST_CASE("a row that could not be found again by its key does not pass for deleted") {
  for (const std::string& engine : server_engines()) {
    compared_trial job{engine, {"CREATE TABLE t (day DATE PRIMARY KEY)"}};
    job.source.run("SET sql_mode = 'ALLOW_INVALID_DATES'");
    job.source.run("INSERT INTO t VALUES ('2031-02-31')");
    const ending refused = job.command("verify");
    CHECK(refused.status == 3);
    CHECK_THAT(refused.err, mentions("is invalid for its column"));
  }
}

TEST_CASE("each target keeps its findings, and one command at a time has them") {
  compared_trial job{"sqlite", {accounts}};
  database other{"sqlite"};
  other.run(accounts);
  job.settings += fmt::format("[targets.other]\nurl = '{}'", other.url());
  job.fill("acct", 1);
  other.run("INSERT INTO acct VALUES (1, 1)");
  job.target.run("UPDATE acct SET n = 0");
  CHECK(job.differences().size() == 1);
  CHECK(job.differences("--known --target new").size() == 1);
  const verify_journal in_use{job.folder.path() / "state", "new"};
  CHECK_THAT(job.command("verify", "--known").err, mentions("another command is comparing"));
}

TEST_CASE("the page stands alone, names what was not compared, and keeps users' text as text") {
  compared_trial job{"sqlite",
                     {"CREATE TABLE tag (k TEXT NOT NULL PRIMARY KEY, x REAL, note TEXT)"}};
  job.source.run("INSERT INTO tag VALUES ('<script>', 1, ''), ('b', 1.0001, 'one')");
  job.target.run("INSERT INTO tag VALUES ('b', 1, 'two')");
  job.rules = "ignore = ['Note']\nfloat_tolerance = 0.001";
  const auto file = job.folder.path() / "report.html";
  CHECK(job.differences("--html " + file.string()) == lines{R"(missing {"k":"<script>"})"});
  CHECK_THAT(read_file(file),
             mentions("&lt;script&gt;") && !mentions("<script") && !mentions("src=") &&
                 !mentions("href=") && mentions("ignored columns: note") &&
                 mentions("float tolerance: 0.001") && mentions("different: 1 missing"));
  CHECK(job.command("verify", "--html " + (file / "below").string()).status == 2);
}

} // namespace
} // namespace penstock::test
