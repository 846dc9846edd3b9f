#include "tests/engines/crossing.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace penstock::test {
namespace {

void add_objects(database& to) {
  to.run("CREATE VIEW recent AS SELECT id FROM t");
  if (to.is_postgresql()) {
    to.run("CREATE SEQUENCE numbers");
    to.run("CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'");
    to.run("CREATE TRIGGER stamping BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stamp()");
    to.run("ANALYZE t");
  } else {
    to.run("CREATE PROCEDURE stamp() SELECT 1");
    to.run("CREATE TRIGGER stamping BEFORE INSERT ON t FOR EACH ROW SET NEW.day = NULL");
    to.run("ANALYZE TABLE t");
  }
}

TEST_CASE("audit lists the tables with their sizes, and what is not converted") {
  if (!has_engines())
    return;
  database source{GENERATE("mysql", "postgresql")};
  CAPTURE(source.url());
  source.run("CREATE TABLE t (id SERIAL PRIMARY KEY, day DATE)");
  source.run("INSERT INTO t (id) VALUES (1), (2), (3)");
  add_objects(source);
  crossing job{source, source.is_postgresql() ? "mysql" : "postgresql"};

  const auto stock = nlohmann::json::parse(job.expect(0, "audit", "--json").out).at("inventory");
  CAPTURE(stock.dump());
  const std::string home = "old:" + source.name() + ".";
  REQUIRE(stock.at("tables").size() == 1);
  CHECK(stock["tables"][0].at("table") == home + "t");
  CHECK(stock["tables"][0].at("rows") == 3);
  CHECK(stock["tables"][0].at("bytes") > 0);
  CHECK_THAT(stock.at("losses").dump(), mentions("day cannot hold"));

  lines expected{"routine " + home + "stamp", "trigger " + home + "stamping",
                 "view " + home + "recent"};
  if (source.is_postgresql()) // But not the one behind `id`, which becomes a counter.
    expected.push_back("sequence " + home + "numbers");
  lines named;
  for (const auto& each : stock.at("unconverted"))
    named.push_back(each.at("kind").get<std::string>() + " " + each.at("name").get<std::string>());
  std::ranges::sort(named);
  std::ranges::sort(expected);
  CHECK(named == expected);
  const std::string report = job.expect(0, "audit").out;
  for (const std::string& each : expected)
    CHECK_THAT(report, mentions(each));
  CHECK_THAT(report, mentions("in 1 source table"));
}

TEST_CASE("schema create warns of a source's partitions and heirs") {
  if (!has_engines())
    return;
  database source{"postgresql"};
  source.run("CREATE TABLE parent (id int PRIMARY KEY)");
  source.run("CREATE TABLE heir (PRIMARY KEY (id)) INHERITS (parent)");
  source.run("CREATE TABLE whole (id int PRIMARY KEY) PARTITION BY RANGE (id)");
  source.run("CREATE TABLE part PARTITION OF whole DEFAULT");
  crossing job{source, "mysql"};
  CHECK_THAT(job.create(), mentions("parent, the rows of the tables that inherit") &&
                               mentions("publish.via.partition.root") &&
                               !mentions("whole, the rows"));
}

TEST_CASE("MySQL's additive DDL is applied to PostgreSQL") {
  if (!server("postgresql"))
    return;
  trial job{"postgresql", {}};
  job.settings = "ddl = 'additive'";
  for (const std::string& message :
       {ddl("CREATE TABLE bill (id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY, code VARCHAR(2) NOT "
            "NULL, "
            "n SMALLINT, made DATETIME(3), UNIQUE KEY by_code (code))"),
        insert("bill", R"({"id":"4294967295","code":"a","n":"1","made":"2020-01-02 03:04:05.5"})"),
        ddl("ALTER TABLE bill ADD tax DECIMAL(5,2) NOT NULL DEFAULT 1.5, ADD note TEXT NOT NULL, "
            "ADD state ENUM('new','paid') NOT NULL, ADD big BIGINT UNSIGNED"),
        ddl("ALTER TABLE bill MODIFY code VARCHAR(9), MODIFY n BIGINT"),
        insert("bill", R"({"id":"2","code":"longer","n":"9000000000","made":null,"tax":"0.25",)"
                       R"("note":"é","state":"paid","big":"18446744073709551615"})")})
    job.send(0, message);
  for (int round = 0; round < 2; ++round) { // The second meets the statements again.
    const ending done = job.run_to_end();
    CAPTURE(round, done.err);
    REQUIRE(done.status == 0);
    CHECK(job.rows("bill") == lines{"2|longer|9000000000|NULL|0.25|é|paid|18446744073709551615",
                                    "4294967295|a|1|2020-01-02 03:04:05.5|1.50||new|NULL"});
    job.target.run(
        fmt::format("DELETE FROM _penstock.checkpoints WHERE job = '{}'", job.target.name()));
  }
  CHECK_THROWS(job.target.run("UPDATE bill SET code = 'a'"));

  job.send(0, ddl("ALTER TABLE bill DROP COLUMN n"));
  const ending waiting = job.run_to_end();
  CHECK(waiting.status == 3);
  CHECK_THAT(waiting.err, mentions(R"(DROP COLUMN "n")"));
}

TEST_CASE("schema sequences moves the target's ids past the rows, and past the source's own") {
  if (!has_engines())
    return;
  database source{GENERATE("mysql", "postgresql")};
  CAPTURE(source.url());
  source.run("CREATE TABLE ticket (id SERIAL PRIMARY KEY, t TEXT)");
  source.run("INSERT INTO ticket (t) VALUES ('a'), ('b'), ('c'), ('gone')");
  source.run("DELETE FROM ticket WHERE t = 'gone'");
  const std::string engine = GENERATE("mysql", "postgresql");
  crossing job{source, engine};
  job.create();
  job.expect(0, "copy");

  for (const char* options : {"", "--apply"})
    CHECK_THAT(job.expect(0, "schema sequences", options).out, mentions("the ids of 1 table"));
  CHECK_THAT(job.expect(0, "schema sequences", "--apply").out, mentions("the ids of 0 tables"));
  job.target.run("INSERT INTO ticket (t) VALUES ('d')");
  // MySQL may have set aside more ids than it used.
  CHECK(job.target.run("SELECT t FROM ticket WHERE id > 4") == lines{"d"});
}

} // namespace
} // namespace penstock::test
