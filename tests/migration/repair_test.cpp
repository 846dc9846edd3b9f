#include "tests/migration/compared_trial.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock::test {
namespace {

TEST_CASE("C3: repair leaves ignored and target-only columns alone") {
  compared_trial job{GENERATE(from_range(engines())), {}};
  job.source.run("CREATE TABLE parcel (id INT PRIMARY KEY, kg INT, local_note TEXT NOT NULL)");
  job.target.run("CREATE TABLE parcel (id INT PRIMARY KEY, kg INT, local_note TEXT NOT NULL, "
                 "mine INT DEFAULT 0)");
  job.source.run("INSERT INTO parcel VALUES (1, 6, 's'), (2, 7, 's'), (3, 8, 's')");
  job.target.run("INSERT INTO parcel VALUES (1, 4, 'keep', 9), (2, 7, 'keep', 9)");
  job.rules = "ignore = ['local_note']";
  CHECK(job.differences() == lines{R"(different {"id":"1"} kg)", R"(missing {"id":"3"})"});
  CHECK(job.command("repair", "--apply").status == 0);
  CHECK(job.rows("parcel") == lines{"1|6|keep|9", "2|7|keep|9", "3|8|s|0"});
}

TEST_CASE("C4: repair writes a float exactly as the source has it") {
  compared_trial job{GENERATE(from_range(engines())),
                     {"CREATE TABLE probe (id INT PRIMARY KEY, x DOUBLE, n INT)"}};
  job.rules = GENERATE("", "float_tolerance = 0.5");
  job.on_both("INSERT INTO probe VALUES (1, 0, 7), (2, 0.30000000000000004, 7)");
  job.target.run("UPDATE probe SET n = 8");
  CHECK(job.command("repair", "--apply").status == 0);
  CHECK(job.rows("probe") == lines{"1|0|7", "2|0.30000000000000004|7"});
}

TEST_CASE("repair changes nothing without --apply, or past its cap") {
  compared_trial job{GENERATE(from_range(engines())),
                     {"CREATE TABLE t (id INT PRIMARY KEY, n INT)"}};
  job.target.run("INSERT INTO t VALUES (1, 1), (2, 2)");
  const ending plan = job.command("repair");
  CHECK(plan.status == 1);
  CHECK_THAT(plan.out, mentions("WHERE `id` = 2;"));
  CHECK(job.command("repair", "--apply --max-rows 1").status == 2);
  CHECK(job.rows("t").size() == 2);
  job.rules = "operations = ['insert', 'update']";
  CHECK_THAT(job.command("repair", "--apply").out, mentions("applies no deletes"));
  CHECK(job.rows("t").size() == 2);
}

TEST_CASE("rows that have each other's unique values are repaired, and that can be undone") {
  compared_trial job{GENERATE(from_range(engines())),
                     {"CREATE TABLE seat (id INT PRIMARY KEY, n INT UNIQUE)"}};
  job.fill("seat", 600);
  job.target.run("UPDATE seat SET n = -n");
  job.target.run("UPDATE seat SET n = 601 + n");
  const lines before = job.rows("seat");
  const ending done = job.command("repair", "--apply --json");
  CHECK(done.status == 0);
  CHECK(job.target.run("SELECT COUNT(*) FROM seat WHERE n = id") == lines{"600"});
  run_script(job.target,
             read_file(nlohmann::json::parse(done.out)["undo_files"]["new"].get<std::string>()));
  CHECK(job.rows("seat") == before);
}

TEST_CASE("a repair that races a newer change leaves the newer value") {
  for (const std::string& engine : server_engines()) {
    compared_trial job{engine, {"CREATE TABLE t (id INT PRIMARY KEY, n INT)"}};
    job.source.run("INSERT INTO t VALUES (1, 1)");
    job.target.run("INSERT INTO t VALUES (1, 0)");
    // This session stands for a lane of the stream, so that the test chooses when it commits.
    const auto lane = job.target.connect();
    lane->begin({});
    lane->run({"SELECT * FROM t FOR UPDATE"});
    const auto repair = job.start("repair", "--apply");
    REQUIRE(eventually([&] {
      return !job.source
                  .run(fmt::format("SELECT 1 FROM information_schema.processlist WHERE info LIKE "
                                   "'SELECT `id`%{}%FOR UPDATE'",
                                   job.target.name()))
                  .empty();
    }));
    job.source.run("UPDATE t SET n = 2");
    lane->run({"UPDATE t SET n = 2"});
    lane->commit();
    CHECK(repair->finish().status == 0);
    CHECK(job.rows("t") == lines{"1|2"});
  }
}

} // namespace
} // namespace penstock::test
