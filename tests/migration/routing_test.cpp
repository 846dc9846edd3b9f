#include "tests/migration/sharded_trial.hpp"
#include "tests/support/topic.hpp"

namespace penstock::test {
namespace {

using Catch::Contains;

const std::string orders = "CREATE TABLE t (id INT PRIMARY KEY, user INT, n INT)";

std::string order(int id, const std::string& user, int n = 0) {
  return fmt::format(R"({{"id":"{}","user":{},"n":"{}"}})", id, user, n);
}

struct resharded_trial : sharded_trial {
  explicit resharded_trial(const std::string& engine) : sharded_trial{engine, engine, {orders}} {
    for (int shard = 0; shard < 3; ++shard)
      target.run(fmt::format("CREATE TABLE t_{} (id INT PRIMARY KEY, user INT, n INT)", shard));
    rules = "[[tables]]\nfrom = 'SHOP.t'\nto = 'NEW.t_{shard}'\nshard = 'user % 3'\nwhere = 'n >= "
            "0'\ndisjoint = true";
    east.run("INSERT INTO t VALUES (1, 0, 0), (2, 1, 0), (5, 1, -1)");
    west.run("INSERT INTO t VALUES (3, 2, 0), (4, 4, 0)");
    REQUIRE(command("copy").status == 0);
  }

  [[nodiscard]] lines places() {
    return target.run("SELECT id, 0 FROM t_0 UNION ALL SELECT id, 1 FROM t_1 UNION ALL SELECT id, "
                      "2 FROM t_2 ORDER BY 1, 2");
  }
};

TEST_CASE("copy, stream, verify and repair put a row in the same shard") {
  for (const std::string& engine : engines()) {
    CAPTURE(engine);
    resharded_trial job{engine};
    CHECK(job.places() == lines{"1|0", "2|1", "3|2", "4|1"});

    job.east.run("UPDATE t SET user = 2 WHERE id = 1");
    job.publish(job.east, update("t", order(1, R"("2")"), R"({"user":"0"})"));
    job.east.run("UPDATE t SET n = -1 WHERE id = 2");
    job.publish(job.east, update("t", order(2, R"("1")", -1), R"({"n":"0"})"));
    job.west.run("DELETE FROM t WHERE id = 3");
    job.publish(job.west, erase("t", order(3, R"("2")")));
    CHECK(job.command("run --until-end").status == 0);
    CHECK(job.places() == lines{"1|2", "4|1"});
    CHECK(job.differences().empty());

    job.target.run("INSERT INTO t_0 VALUES (4, 4, 0), (9, 3, 0)");
    job.target.run("DELETE FROM t_1");
    CHECK(job.differences() == lines{R"(t_0 extra {"id":"9"})", R"(t_0 misplaced {"id":"4"})",
                                     R"(t_1 missing {"id":"4"})"});
    CHECK(job.command("repair --apply --tables t_1,t_2").status == 0);
    CHECK(job.places() == lines{"1|2", "4|0", "4|1", "9|0"});
    CHECK(job.command("repair --apply").status == 0);
    CHECK(job.places() == lines{"1|2", "4|1"});
  }
}

TEST_CASE("a NULL or negative shard key stops the stream and the copy") {
  for (const auto& [user, cause] :
       {std::pair{"null", "gives NULL"}, {"-1", "gives a negative number"}}) {
    resharded_trial job{"sqlite"};
    job.east.run(fmt::format("INSERT INTO t VALUES (7, {}, 0)", user));
    job.publish(job.east, insert("t", order(7, user)));
    for (const char* command : {"run --until-end", "copy --replace"}) {
      const ending done = job.command(command);
      CHECK(done.status == 3);
      CHECK_THAT(done.err, Contains(cause));
    }
    CHECK(job.places().size() == 4);
  }
}

TEST_CASE("an update that does not show its old shard stops the stream") {
  resharded_trial job{"sqlite"};
  job.streams["west"] = "{ files = ['west'], format = 'debezium' }";
  job.publish(
      job.west,
      R"({"op":"u","source":{"db":"shop","table":"t"},"before":{"id":3},"after":{"id":3,"user":0,"n":0}})");
  const ending done = job.command("run --until-end");
  CHECK(done.status == 3);
  CHECK_THAT(done.err, Contains("full row images"));
}

TEST_CASE("the changed keys show a row that the stream has put over another shard's") {
  resharded_trial job{"sqlite"};
  job.rules.resize(job.rules.find("disjoint"));
  for (int id = 100; id < 400; ++id) {
    job.east.run(fmt::format("INSERT INTO t VALUES ({}, 0, 0)", id));
    job.publish(job.east, insert("t", order(id, R"("0")")));
  }
  // No sample of its first rows shows that this table has any for that shard.
  job.west.run("WITH RECURSIVE n (i) AS (SELECT -200 UNION ALL SELECT i + 1 FROM n WHERE i < -1) "
               "INSERT INTO t SELECT i, 1, 0 FROM n");
  job.west.run("INSERT INTO t VALUES (399, 0, 0)");
  CHECK(job.command("run --until-end").status == 0);
  CHECK_THAT(job.command("verify --changed").out, Contains("1 duplicated"));
}

TEST_CASE("among many tables, a changed key is sought where its messages came from") {
  lines definitions;
  for (int number = 0; number < 40; ++number)
    definitions.push_back(
        fmt::format("CREATE TABLE t{} (id INT PRIMARY KEY, user INT, n INT)", number));
  sharded_trial job{"sqlite", "sqlite", definitions};
  job.target.run("CREATE TABLE s0 (id INT PRIMARY KEY, user INT, n INT)");
  job.more = "[[tables]]\nfrom = 'shop.t*'\nto = 's{shard}'\nshard = 'user % 1'\ndisjoint = true";
  job.west.run("INSERT INTO t33 VALUES (1, 0, 0), (2, 0, 0)");
  for (int id = 1; id <= 3; ++id)
    job.folder.append("west", insert("t33", order(id, R"("0")")) + "\n");
  job.folder.append("west", erase("t33", order(3, R"("0")")) + "\n");
  CHECK(job.command("run --until-end").status == 0);
  job.target.run("DELETE FROM s0 WHERE id = 2");
  CHECK_THAT(job.command("verify --changed").out, Contains("1 missing; only the 3 changed keys"));
}

TEST_CASE("rows of two shards with one key are both kept, or held, and never overwritten") {
  for (const std::string& engine : engines()) {
    CAPTURE(engine);
    sharded_trial job{engine, engine, {orders}};
    job.east.run("INSERT INTO t VALUES (7, 1, 0)");
    job.west.run("INSERT INTO t VALUES (7, 2, 0), (8, 2, 0)");
    job.target.run(orders);
    job.target.run(
        "CREATE TABLE marked (id INT PRIMARY KEY, user INT, n INT, at VARCHAR(9) NOT NULL)");
    job.target.run("CREATE TABLE keyed (id INT NOT NULL, user INT, n INT, at VARCHAR(9) NOT NULL, "
                   "PRIMARY KEY (at, id))");
    const auto send_to = [&](const std::string& table, const std::string& keys) {
      job.rules = fmt::format("[[tables]]\nfrom = 'SHOP.t'\nto = 'NEW.{}'\n{}", table, keys);
    };

    send_to("keyed", "origin = { at = '{source}' }");
    CHECK(job.command("copy").status == 0);
    job.target.run("INSERT INTO keyed VALUES (7, 3, 0, 'north')");
    CHECK(job.command("copy --replace").status == 0);
    CHECK(job.target.run("SELECT at, id FROM keyed ORDER BY 1, 2") ==
          lines{"east|7", "north|7", "west|7", "west|8"});
    CHECK(job.differences().empty());

    send_to("t", "disjoint = true");
    CHECK(job.command("copy").status == 1);
    CHECK_THAT(job.command("held list").out, Contains("east:") && Contains("west:"));
    CHECK(job.differences() == lines{R"(t duplicated {"id":"7"})"});
    CHECK(job.command("held drop --all --apply").status == 0);

    send_to("marked", "origin = { at = '{source}' }");
    CHECK(job.command("copy").status == 1);
    CHECK_THAT(job.command("held list").out,
               Contains(R"("at":"east")") && Contains(R"("at":"west")"));
    const lines kept = job.target.run("SELECT * FROM marked ORDER BY 1");
    const database& loser = kept.at(0) == "7|1|0|east" ? job.west : job.east;
    job.publish(loser, update("t", order(7, R"("9")")));
    CHECK(job.command("run --until-end").status == 1);
    job.publish(loser, erase("t", order(7, R"("9")")));
    CHECK(job.command("run --until-end").status == 0);
    CHECK(job.target.run("SELECT * FROM marked ORDER BY 1") == kept);
  }
}

TEST_CASE("one copy of a global table is applied, and verify compares the others with it") {
  sharded_trial job{"sqlite", "sqlite", {orders}};
  job.target.run(orders);
  job.more = "[[tables]]\nfrom = 'shop.t'\nglobal = true";
  for (database* each : {&job.east, &job.west})
    each->run("INSERT INTO t VALUES (1, 1, 0), (2, 1, 0)");
  CHECK(job.command("copy").status == 0);
  CHECK(job.command("verify").status == 0);

  job.west.run("UPDATE t SET n = 5 WHERE id = 2");
  job.folder.append("west", update("t", order(2, R"("1")", 5)) + "\n");
  CHECK(job.command("run --until-end").status == 0);
  CHECK(job.target.run("SELECT n FROM t") == lines{"0", "0"});
  const ending done = job.command("verify");
  CHECK(done.status == 1);
  CHECK_THAT(
      done.out,
      Contains(
          R"(west:shop.t differs from east:shop.t, the copy that is applied, in 1 row, such as {"id":"2"})"));
}

TEST_CASE("C2: merged shards are compared in the servers' order") {
  for (const std::string& engine : server_engines()) {
    const std::string sku =
        "CREATE TABLE sku (code VARCHAR(8) COLLATE utf8mb4_general_ci PRIMARY KEY, n INT)";
    sharded_trial job{engine, engine, {sku}};
    job.rules = "[[tables]]\nfrom = 'SHOP.sku'\nto = 'NEW.sku'\ndisjoint = true";
    job.east.run("INSERT INTO sku VALUES ('ant', 1), ('Cow', 3)");
    job.west.run("INSERT INTO sku VALUES ('Bee', 2), ('dog', 4)");
    job.target.run(sku);
    job.target.run("INSERT INTO sku VALUES ('ant', 1), ('Bee', 2), ('Cow', 3), ('dog', 5)");
    CHECK(job.differences() == lines{R"(sku different {"code":"dog"})"});
    CHECK(nlohmann::json::parse(job.command("repair --apply --json").out).at("repaired") == 1);
    CHECK(job.target.run("SELECT * FROM sku ORDER BY 1") ==
          lines{"ant|1", "Bee|2", "Cow|3", "dog|4"});
  }
}

TEST_CASE("two Kafka streams with one topic name each have their own checkpoints") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  sharded_trial job{"sqlite", "sqlite", {orders}};
  job.target.run(
      "CREATE TABLE t (id INT NOT NULL, user INT, n INT, at TEXT NOT NULL, PRIMARY KEY (id, at))");
  job.rules = "[[tables]]\nfrom = 'shop.t'\norigin = { at = '{source}' }";
  topic shared{*brokers, 2};
  // Two spellings of the address stand for two clusters.
  for (const auto& [name, at] : {std::pair{"east", *brokers}, {"west", *brokers + "," + *brokers}})
    job.streams[name] =
        fmt::format("{{ brokers = '{}', topics = ['{}'], format = 'canal' }}", at, shared.name());
  for (int id = 0; id < 4; ++id)
    shared.send(id % 2, insert("t", order(id, R"("1")")));
  shared.flush();

  CHECK(job.command("run --until-end").status == 0);
  CHECK(job.target.run("SELECT at, COUNT(*) FROM t GROUP BY 1 ORDER BY 1") ==
        lines{"east|4", "west|4"});
  CHECK_THAT(job.command("status").out,
             Contains("east/" + shared.name() + ":1") && Contains("west/" + shared.name() + ":0"));
}

} // namespace
} // namespace penstock::test
