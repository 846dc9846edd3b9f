// `replay run`, on real servers.
#include "tests/rig/replay_trial.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <csignal>

namespace penstock::test {
namespace {

using nlohmann::json;

constexpr const char* both_disposable = "[replay]\ndisposable = ['old', 'new']\n";

lines contents(database& side) {
  lines all = side.run("SHOW TABLES");
  for (const char* query : {"SHOW CREATE TABLE t", "SELECT * FROM t"})
    std::ranges::copy(side.run(query), std::back_inserter(all));
  return all;
}

/// The binary log wants such a function to claim that it only reads. Nothing checks the claim.
void add_writing_function(replay_trial& job) {
  job.on_both("CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT, n INT)");
  job.on_both("INSERT INTO t VALUES (1, 1)");
  job.on_both("CREATE FUNCTION bump() RETURNS INT READS SQL DATA BEGIN UPDATE t SET n = n + 1; "
              "RETURN 1; END");
  job.on_both("CREATE VIEW bumping AS SELECT bump() AS n");
}

TEST_CASE("a read-only replay of a log full of writes changes nothing") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  add_writing_function(job);
  job.on_both(
      "CREATE PROCEDURE wipe() BEGIN SET SESSION TRANSACTION READ WRITE; DELETE FROM t; END");
  const std::string file = job.folder.path() / "leak";
  for (const std::string& sql : lines{"INSERT INTO t (n) VALUES (2)",
                                      "UPDATE t SET n = 3",
                                      "REPLACE t VALUES (1, 4)",
                                      "CREATE TABLE u (id INT)",
                                      "ALTER TABLE t ADD m INT",
                                      "SET SESSION TRANSACTION READ WRITE",
                                      "SET tx_read_only = 0",
                                      "SET transaction_read_only = 0",
                                      "START TRANSACTION READ WRITE",
                                      "SELECT * FROM bumping",
                                      "SELECT bump()",
                                      "COMMIT",
                                      "CALL wipe()",
                                      "/*! DELETE FROM t */",
                                      "SELECT 1; DELETE FROM t",
                                      "BEGIN NOT ATOMIC DELETE FROM t; END",
                                      "SELECT 1 INTO OUTFILE '" + file + "'",
                                      "TRUNCATE t",
                                      "DROP VIEW bumping",
                                      "SELECT n FROM t"})
    job.log(sql);
  job.parse();
  job.settings = GENERATE(std::string{}, std::string{both_disposable});
  const auto before = std::pair{contents(job.old_side), contents(job.new_side)};
  job.play(GENERATE(lines{}, lines{"--allow", "routines"}));
  CHECK(std::pair{contents(job.old_side), contents(job.new_side)} == before);
  CHECK_FALSE(std::filesystem::exists(file));

  // The view hides its write from the client.
  const json found = job.report().at("by_text");
  for (const char* side : {"old_side", "new_side"}) {
    CHECK_THAT(found.at("select * from bumping").at(side).at("failed").at("detail"),
               mentions("error 1792"));
    CHECK(found.at("select n from t").at(side).at("runs") == 1);
    CHECK(found.at("truncate t").at(side).at("skipped") == 1);
  }
}

TEST_CASE("a function cannot leave its session able to write") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  add_writing_function(job);
  const char* body =
      "CREATE FUNCTION unlocks() RETURNS INT NO SQL BEGIN SET SESSION {} = 0; RETURN 1; END";
  job.old_side.run(fmt::format(fmt::runtime(body), "transaction_read_only"));
  job.new_side.run(fmt::format(fmt::runtime(body), "tx_read_only"));
  job.on_both("CREATE VIEW unlocking AS SELECT unlocks() AS n");
  for (const char* sql : {"SELECT unlocks()", "SELECT bump()", "SELECT unlocks(), bump()",
                          "SELECT * FROM unlocking", "SELECT * FROM bumping"})
    job.log(sql);
  job.parse();
  job.play({"--allow", "routines"});
  CHECK(job.old_side.run("SELECT n FROM t") == lines{"1"});
  CHECK(job.new_side.run("SELECT n FROM t") == lines{"1"});
}

TEST_CASE("writes go byte for byte, in their sessions and transactions, and only where they may") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  job.on_both("CREATE TABLE t (id INT PRIMARY KEY, v VARBINARY(20))");
  job.log("SET @v = 'one'", 1);
  job.log("SET @v = 'two'", 2);
  job.log("BEGIN", 1);
  job.log("INSERT INTO t VALUES (9, @v)", 1);
  job.log("INSERT INTO t VALUES (2, @v)", 2);
  job.log("ROLLBACK", 1);
  job.log("INSERT INTO t VALUES (1, @v), (3, _binary'\xFF\r\n\"')", 1);
  job.log("BEGIN", 3);
  job.log("INSERT INTO t VALUES (8, 'never committed')", 3);
  job.parse();
  const ending refused = job.command("replay run", {job.capture, "--on", "old,new", "--writes"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, mentions("disposable"));

  job.settings = "[replay]\ndisposable = ['new']";
  job.play({"--writes"});
  CHECK(job.old_side.run("SELECT * FROM t").empty());
  CHECK(job.new_side.run("SELECT id, HEX(v) FROM t") ==
        lines{"1|6F6E65", "2|74776F", "3|FF0D0A22"});
}

TEST_CASE("writes are refused on a server that a source is on too") {
  if (!has_replay_servers())
    return;
  replay_trial job{"mysql", "mysql"};
  job.old_side.run("CREATE TABLE t AS SELECT 1 AS id");
  job.log("DELETE FROM " + job.old_side.name() + ".t");
  job.parse();
  job.settings = "[replay]\ndisposable = ['new']";
  CHECK_THAT(job.command("replay run", {job.capture, "--on", "new", "--writes"}).err,
             mentions("on the same server as old"));
  CHECK(job.old_side.run("SELECT id FROM t") == lines{"1"});
}

TEST_CASE("files and administration are sent only when allowed, and only to a disposable server") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  job.on_both("CREATE TABLE t (id INT)");
  job.log(fmt::format("SELECT LOAD_FILE('{}')", job.folder.write("plain", "text").string()));
  job.log("FLUSH TABLES t");
  job.parse();
  job.settings = "[replay]\ndisposable = ['new']";
  const std::string allowed = GENERATE("files", "admin");
  CHECK_THAT(job.command("replay run", {job.capture, "--on", "new", "--allow", allowed}).err,
             mentions("add --writes"));

  job.play({"--writes", "--allow", allowed});
  const json round = job.report().at("round");
  CHECK(round.at("old_side").at("pacing").at("sent") == 0);
  CHECK(round.at("new_side").at("pacing").at("sent") == 1);
  CHECK(round.at("new_side").at("skipped") == json{{allowed == "files" ? "admin" : "files", 1}});
}

TEST_CASE("a round warns of a database that is not there, and of a shard column that is not used") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  job.on_both("CREATE TABLE t (user_id INT)");
  job.log("SELECT user_id FROM t");
  job.log("SELECT COUNT(*) FROM t");
  job.parse();
  const auto warnings_with = [&](const std::string& keys) {
    job.settings = "[replay]\n" + keys;
    return job.command("replay run", {job.capture, "--on", "new", "--speed", "max"}).err;
  };
  CHECK(warnings_with("shard_column = 'USER_ID'").empty());
  CHECK_THAT(warnings_with("shard_column = 'usr_id'"),
             mentions("no statement names the shard column"));
  CHECK_THAT(warnings_with("databases.new.'*' = 'absent'"),
             mentions("2 SQL ids have the same error") && mentions("absent"));
}

TEST_CASE("a statement that takes too long is a time-out, and its session goes on") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  job.old_side.run("CREATE TABLE t AS SELECT 0 AS seconds");
  job.new_side.run("CREATE TABLE t AS SELECT 3600 AS seconds");
  job.on_both("CREATE TABLE kept (v INT)");
  for (const char* sql :
       {"SET @v = 7", "SELECT SLEEP(seconds) FROM t", "INSERT INTO kept VALUES (@v)"})
    job.log(sql);
  job.parse();
  job.settings = both_disposable;
  job.play({"--writes", "--timeout", "4s"});
  const json found = job.report();
  CHECK(found.at("exit_status") == 1);
  CHECK(found.at("lists").at("incompatible").empty());
  const json slow = found.at("by_text").at("select sleep(seconds) from t");
  CHECK(slow.at("verdict") == "timed_out");
  CHECK(slow.at("new_side").at("max_us") == 0);
  CHECK(job.new_side.run("SELECT v FROM kept") == lines{"7"});
}

TEST_CASE("no statement is sent before its time, and a stopped round is saved as incomplete") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  job.on_both("CREATE TABLE t (id INT)");
  job.log("INSERT INTO t VALUES (1)", 1, 0);
  job.log("INSERT INTO t VALUES (2)", 1, 600);
  job.log("INSERT INTO t VALUES (3)", 1, 3'000'000);
  job.parse();
  job.settings = std::string{both_disposable} + "after = ['touch', 'restored']";
  process round{
      job.words_for("replay run", {job.capture, "--on", "old,new", "--speed", "3", "--writes"})};
  REQUIRE(eventually([&] { return job.new_side.run("SELECT id FROM t") == lines{"1", "2"}; }));
  round.signal(SIGINT);
  CHECK(round.finish().status == 3);
  CHECK(job.new_side.run("SELECT id FROM t").size() == 2);
  CHECK(std::filesystem::exists(job.folder.path() / "restored"));
  const json found = job.report({"--floor-ms", "1000000"});
  CHECK(found.at("round").at("is_complete") == false);
  CHECK(found.at("round").at("new_side").at("seconds") >= 0.2);
  CHECK(found.at("exit_status") == 3);
}

TEST_CASE("a backlog that the client has caused is not laid to the server") {
  if (!has_replay_servers())
    return;
  // The reads are all due at once, and behind 100 MB of writes that the client must first skip.
  replay_trial job;
  const std::string padding(std::size_t{1} << 20U, ' ');
  for (int count = 0; count < 100; ++count)
    job.log("DELETE FROM t" + padding + "LIMIT 1");
  for (int count = 0; count < 200; ++count)
    job.log("SELECT 1");
  job.parse();
  const ending end = job.command("replay run", {job.capture, "--on", "new", "--json"});
  CHECK_THAT(end.err, mentions("this process, and not the new side, fell behind"));
  CHECK(json::parse(end.out).at("round").at("new_side").at("pacing").at("late") == 200);
}

TEST_CASE("hooks run around a round, which records its servers and keeps its label") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  job.log("SELECT 1");
  job.parse();
  job.settings = "[replay]\nbefore = ['false']";
  const ending refused = job.command("replay run", {job.capture, "--on", "new"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, mentions("`before` hook") && mentions("nothing was sent"));

  job.settings = R"([replay]
before = ['sh', '-c', 'echo before $PENSTOCK_ROUND >>hooks']
after = ['sh', '-c', 'echo after >>hooks'])";
  job.play({"--label", "monday"});
  CHECK_THAT(job.command("replay run", {job.capture, "--on", "new", "--label", "monday"}).err,
             mentions("has that label already"));
  CHECK(read_file(job.folder.path() / "hooks") == "before monday\nafter\n");
  const json found = job.report();
  const json& recorded = found.at("round").at("new_side").at("servers").at(0);
  CHECK_THAT(recorded.at("version"), mentions("MariaDB"));
  CHECK(recorded.at("settings").contains("sql_mode"));
  CHECK_THAT(found.dump(), !mentions(job.new_side.address().password));
}

TEST_CASE(
    "merged shards keep their servers, write a global table once, and compare what they can") {
  if (!has_replay_servers())
    return;
  database east{"mysql"};
  database west{"mariadb"};
  replay_trial job{"mysql", "mysql"};
  for (database* each : {&east, &west, &job.new_side}) {
    each->run("CREATE TABLE orders (id INT PRIMARY KEY, user_id INT)");
    each->run("CREATE TABLE items (order_id INT, user_id INT)");
    each->run("CREATE TABLE rates (n INT)");
  }
  east.run("INSERT INTO orders VALUES (1, 10)");
  west.run("INSERT INTO orders VALUES (2, 11)");
  job.new_side.run("INSERT INTO orders VALUES (1, 10), (2, 11)");
  const std::string file = job.folder.write(
      "merge.toml", fmt::format(R"(name = "merge"
sources.east.url = "{}"
sources.west.url = "{}"
targets.all.url = "{}"
[[tables]]
from = "shop.*"
to = "{}.{{table}}"
[[tables]]
from = "shop.rates"
to = "{}.rates"
global = true
[replay]
disposable = ["east", "west", "all"]
shard_column = "user_id"
databases.east.shop = "{}"
databases.west."sh*" = "{}"
)",
                                east.url(), west.url(), job.new_side.url(), job.new_side.name(),
                                job.new_side.name(), east.name(), west.name()));
  lines parse{"replay", "parse", "--out", job.capture, "--database", "shop"};
  for (const auto& [shard, user] : {std::pair{"east", 10}, std::pair{"west", 11}}) {
    std::string log;
    for (const std::string& sql :
         lines{"INSERT INTO rates VALUES (1)", "SELECT COUNT(*) FROM orders",
               fmt::format("SELECT id FROM orders WHERE user_id = {}", user),
               fmt::format("SELECT 1 FROM orders o JOIN items i ON i.order_id = o.id, rates WHERE "
                           "o.user_id = {}",
                           user)})
      log += "\t\t    1 Query\t" + sql + "\n";
    parse.push_back(fmt::format("{}={}", shard, job.folder.write(shard, log).string()));
  }
  REQUIRE(process{parse}.finish().status == 0);
  CHECK_THAT(process({"replay", "run", file, job.capture, "--on", "east,all"}).finish().err,
             mentions("shard west"));
  const ending played =
      process{{"replay", "run", file, job.capture, "--on", "east,west,all", "--hash", "--writes"}}
          .finish();
  CAPTURE(played.err);
  REQUIRE(played.status == 0);
  for (database* each : {&east, &west, &job.new_side})
    CHECK(each->run("SELECT n FROM rates") == lines{"1"});

  const json found = json::parse(process{{"replay", "report", file, "--json"}}.finish().out);
  std::map<std::string, std::string> results;
  for (const json& each : found.at("statements"))
    results[each.at("text").get<std::string>().substr(0, 14)] =
        fmt::format("{} {} {} {}", each.at("compared").dump(), each.at("different").dump(),
                    each.at("not_comparable").dump(), each.at("unpruned").dump());
  CHECK(results.at("select count(*") == "0 0 2 []");
  CHECK(results.at("select id from") == "2 0 0 []");
  CHECK(results.at("select ? from ") == R"(0 0 2 ["items"])");
}

} // namespace
} // namespace penstock::test
