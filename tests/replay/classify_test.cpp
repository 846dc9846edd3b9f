// `schema classify`, on real servers.
#include "replay/ddl_rehearsal.hpp"
#include "tests/rig/replay_trial.hpp"
#include "tests/support/catch.hpp"

#include <nlohmann/json.hpp>

namespace penstock::test {
namespace {

TEST_CASE("every table that a change names is moved to the scratch database") {
  const auto respelled = [](const char* sql) {
    return ddl_rehearsal{sql, "shop", "s"}.statement("LOCK=NONE");
  };
  CHECK(respelled("ALTER TABLE a.t ADD FOREIGN KEY (x) REFERENCES b.`u` (x), RENAME TO c.v") ==
        "ALTER TABLE `s`.`t` LOCK=NONE, ADD FOREIGN KEY (x) REFERENCES  `s`.`u` (x), RENAME TO  "
        "`s`.`v`");
  CHECK(respelled("alter table t exchange partition p with table a.u") ==
        "ALTER TABLE `s`.`t` LOCK=NONE, exchange partition p with table  `s`.`u`");
  CHECK(respelled("alter table t rename column a to b") ==
        "ALTER TABLE `s`.`t` LOCK=NONE, rename column a to b");
  CHECK(respelled("CREATE UNIQUE INDEX i ON a.t (x)") ==
        "ALTER TABLE `s`.`t` LOCK=NONE, ADD UNIQUE INDEX i (x)");
  for (const char* sql : {"DROP TABLE t", "ALTER TABLE t ADD x INT; DROP TABLE t",
                          "ALTER TABLE t /*!50000 RENAME a.u */",
                          "ALTER TABLE t ENGINE=MERGE UNION=(a.u)", "ALTER TABLE t", "ALTER TABLE"})
    CHECK_THROWS_WITH(respelled(sql), mentions("nothing was tried"));
}

TEST_CASE("classify answers from an empty copy, and leaves the real tables as they are") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  job.on_both("CREATE TABLE parent (id INT PRIMARY KEY)");
  job.on_both("CREATE TABLE t (id INT PRIMARY KEY, n INT, p INT, note TEXT, KEY n (n), FOREIGN KEY "
              "(p) REFERENCES parent (id))");
  job.on_both("INSERT INTO t VALUES (1, 1, NULL, 'kept')");
  job.on_both("CREATE TABLE link (id INT) ENGINE=MERGE");
  const std::string name = GENERATE("old", "new");
  database& side = name == "old" ? job.old_side : job.new_side;
  const auto state = [&] {
    return std::tuple{side.run("SHOW CREATE TABLE t"), side.run("SELECT * FROM t"),
                      side.run("SHOW TABLES")};
  };
  const auto before = state();
  const auto probes = side.run("SHOW DATABASES LIKE '\\_penstock\\_probe%'");
  // Anything more than a look at its definition would wait for this.
  const auto reader = side.connect();
  reader->run({"BEGIN"});
  reader->run({"SELECT * FROM t FOR UPDATE"});

  const auto answer = [&](const std::string& sql) {
    const ending end =
        job.command("schema classify", {sql, "--on", name, "--database", side.name(), "--json"});
    const auto result = nlohmann::json::parse(end.out);
    return std::to_string(end.status) + " " + result.value("answer", end.err);
  };
  CHECK(answer("ALTER TABLE t ADD m INT;") == "0 online");
  CHECK(answer("ALTER TABLE " + side.name() + ".t RENAME TO " + side.name() + ".u") ==
        (name == "old" ? "0 online" : "1 offline"));
  CHECK(answer("DROP INDEX n ON t") == "0 online");
  // By the table's id, the first would be offline, and the second online.
  CHECK(answer("ALTER TABLE t FORCE") == "0 online");
  CHECK(answer("CREATE FULLTEXT INDEX f ON t (note)") == "1 offline");
  CHECK(answer("ALTER TABLE t LOCK=DEFAULT, ALGORITHM=INPLACE, ADD FULLTEXT (note)") ==
        "1 offline");
  CHECK(answer("ALTER TABLE t ADD m INT, ALGORITHM=INSTANT") == "0 online");
  CHECK(answer("CREATE INDEX i ON t (n, p) ALGORITHM=INPLACE LOCK=NONE") == "0 online");
  CHECK(answer("ALTER TABLE t MODIFY n BIGINT, ALGORITHM=INSTANT") == "3 unknown");
  CHECK_THAT(answer("ALTER TABLE link ADD m INT"),
             mentions("2 ") && mentions("keep its rows elsewhere"));
  CHECK(answer("ALTER TABLE t ADD m INT, LOCK=EXCLUSIVE") == "1 offline");
  CHECK(answer("ALTER TABLE t DROP absent") == "3 unknown");
  CHECK_THAT(answer("ALTER TABLE absent ADD m INT"), mentions("2 ") && mentions("1146"));
  // From 11.2, MariaDB copies a table while it takes writes.
  if (name == "old" || side.run("SELECT VERSION()").at(0).starts_with("10.")) {
    CHECK(answer("ALTER TABLE parent PARTITION BY HASH (id) PARTITIONS 4") == "1 offline");
    CHECK(answer("ALTER TABLE t MODIFY n BIGINT") == "1 offline");

    CHECK(answer("ALTER TABLE t ADD FOREIGN KEY (n) REFERENCES parent (id)") == "1 offline");
  }
  CHECK(state() == before);
  CHECK(side.run("SHOW DATABASES LIKE '\\_penstock\\_probe%'") == probes);
}

} // namespace
} // namespace penstock::test
