#include "state/node_state.hpp"
#include "tests/rig/trial.hpp"
#include "tests/support/catch.hpp"

#include <csignal>

namespace penstock::test {
namespace {

const lines badges{"CREATE TABLE badge (id INT PRIMARY KEY, code VARCHAR(8) NOT NULL UNIQUE)"};

std::string badge(const std::string& id, const std::string& code) {
  return R"({"id":")" + id + R"(","code":")" + code + R"("})";
}

TEST_CASE("a run's counts add up, each change under its first outcome") {
  trial job{"sqlite", badges};
  job.from = "shop.badge";
  job.send(0, insert("badge", badge("1", "a") + "," + badge("2", "b")));
  job.send(0, update("badge", badge("1", "c")));
  job.send(0, insert("badge", badge("x", "secret")));
  job.send(0, insert("other", badge("9", "z")));
  job.send(0, R"({"database":"shop","table":"badge","isDdl":true,"type":"ALTER","sql":"ALTER"})");

  const ending done = job.command("run", "--until-end --json");
  CHECK(done.status == 1);
  CHECK(done.out ==
        R"({"read":6,"written":2,"merged":1,"filtered":2,"held":1,"stale":0,"rows_held":1,)"
        R"("dry_run":false,"problems":[]})"
        "\n");
  CHECK_THAT(done.err, mentions("no rule matches shop.other") && !mentions("secret"));
}

TEST_CASE("a key change is a delete and a write, and the node remembers its offset") {
  trial job{GENERATE(from_range(engines())), badges};
  job.settings = R"(state_dir = "state")";
  job.input += "\npartitioned_by = \"table\"";
  job.send(0, insert("badge", badge("1", "a")));
  REQUIRE(job.run_to_end().status == 0);
  job.send(0, update("badge", badge("2", "a"), R"({"id":"1"})"));
  CHECK_THAT(job.run_to_end().out, mentions("read 2 = written 2"));
  CHECK(job.rows("badge") == lines{"2|a"});

  const node_state state{job.folder.path() / "state"};
  CHECK(state.offsets().at({"p0"}).resume_at.offset == 2);
}

TEST_CASE("with full row images declared, a moved row takes the target's own defaults") {
  trial job{"sqlite",
            {"CREATE TABLE badge (id INT PRIMARY KEY, code TEXT, mine TEXT DEFAULT 'x')"}};
  const bool declared = GENERATE(true, false);
  job.rules = "disjoint = true";
  job.input += declared ? "\nrow_image = \"full\"" : "";
  job.send(0, update("badge", badge("2", "a"), R"({"id":"1"})"));
  CHECK(job.run_to_end().status == (declared ? 0 : 1));
  CHECK(job.rows("badge") == (declared ? lines{"2|a|x"} : lines{}));
}

TEST_CASE("a target keyed otherwise than its source stops the partition, unless it is disjoint") {
  trial job{"sqlite", {"CREATE TABLE badge (code TEXT PRIMARY KEY)"}};
  job.rules = R"(drop = ["id"])";
  job.send(0, canal("INSERT", "badge", badge("1", "a"), R"("pkNames":["id"],)"));
  const ending stopped = job.run_to_end();
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, mentions("the source's primary key has column id"));
  job.rules += "\ndisjoint = true";
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("badge") == lines{"a"});
}

TEST_CASE("a dry run changes nothing, in the target or on disk") {
  trial job{"sqlite", badges};
  job.send(0, insert("badge", badge("1", "a")));
  const ending rehearsed = job.command("run", "--dry-run");
  CHECK(rehearsed.status == 0);
  CHECK_THAT(rehearsed.out, mentions("read 1 = written 1"));
  CHECK(job.rows("badge").empty());
  CHECK(job.target.run("SELECT name FROM sqlite_schema WHERE type = 'table'") == lines{"badge"});
  CHECK_FALSE(std::filesystem::exists(job.folder.path() / "var"));
}

TEST_CASE("a signal ends a run with everything saved and status 0, even with rows held") {
  const int signal = GENERATE(SIGTERM, SIGINT);
  trial job{"sqlite", badges};
  const auto running = job.start();
  job.send(0, insert("badge", badge("1", "a") + "," + badge("2", "a")));
  REQUIRE(eventually([&] { return !job.rows("badge").empty(); }));
  running->signal(signal);
  const ending drained = running->finish();
  CHECK(drained.status == 0);
  CHECK_THAT(drained.out, mentions("read 2 =") && mentions("1 row still held"));
  CHECK(job.checkpointed() == 1);
}

TEST_CASE("a bad message stops its partition until it is skipped by name") {
  trial job{"sqlite", badges};
  job.settings = R"(state_dir = "state")";
  job.send(0, insert("badge", badge("1", "a")));
  job.send(0, "{ not JSON");
  job.send(0, insert("badge", badge("2", "b")));
  job.send(1, insert("badge", badge("3", "c")));
  for (const char* options : {"--until-end", "--until-end --skip p0@0"}) {
    const ending stopped = job.command("run", options);
    CHECK(stopped.status == 3);
    CHECK_THAT(stopped.err, mentions("p0:2 (offset 1): error") && mentions("--skip p0@1"));
    CHECK(job.rows("badge") == lines{"1|a", "3|c"});
  }
  const ending status = job.command("status");
  CHECK(status.status == 3);
  CHECK_THAT(status.out, mentions("stopped: "));

  for (const char* mistyped : {"--skip p0", "--skip p0:1", "--skip p9@1"})
    CHECK(job.command("run", mistyped).status == 2);
  CHECK(job.command("run", "--until-end --skip p0@1").status == 0);
  CHECK(job.rows("badge") == lines{"1|a", "2|b", "3|c"});
  CHECK(read_file(*std::filesystem::directory_iterator{job.folder.path() / "state/skipped"}) ==
        "{ not JSON");
  CHECK(job.command("status").status == 0);
}

TEST_CASE("TRUNCATE stops a job that would otherwise go on, and deletes nothing") {
  trial job{"sqlite", badges};
  job.send(0, insert("badge", badge("1", "a")));
  job.send(0, R"({"database":"shop","table":"badge","isDdl":true,"type":"TRUNCATE",)"
              R"("sql":"TRUNCATE badge"})");
  const ending stopped = job.command("run");
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, mentions("TRUNCATE on shop.badge"));
  CHECK(job.rows("badge") == lines{"1|a"});
  CHECK(job.checkpointed() == 1);
}

TEST_CASE("past max_held the job stops, and keeps the rows") {
  trial job{"sqlite", badges};
  job.settings = "max_held = 1";
  job.send(0, insert("badge", badge("1", "a") + "," + badge("2", "a") + "," + badge("3", "a")));
  const ending stopped = job.command("run");
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, mentions("2 rows are held, and `max_held` is 1"));
  CHECK_THAT(job.command("held list").out, mentions("2 rows held"));
}

TEST_CASE("a table that vanishes is waited for, and its row is written once it is back") {
  trial job{GENERATE(from_range(engines())), badges};
  const auto running = job.start();
  job.send(0, insert("badge", badge("1", "a")));
  REQUIRE(eventually([&] { return job.checkpointed() == 1; }));
  job.target.run("ALTER TABLE badge RENAME TO away");
  job.send(0, insert("badge", badge("2", "b")));
  REQUIRE(eventually([&] { return running->log().find("the target lacks") != std::string::npos; }));
  CHECK(job.checkpointed() == 1);

  job.target.run("ALTER TABLE away RENAME TO badge");
  REQUIRE(eventually([&] { return job.checkpointed() == 2; }));
  CHECK(job.rows("badge") == lines{"1|a", "2|b"});
}

} // namespace
} // namespace penstock::test
