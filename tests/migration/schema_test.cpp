#include "connectors/mysql/mysql_blueprint.hpp"
#include "tests/migration/sharded_trial.hpp"

namespace penstock::test {
namespace {

constexpr const char* orders_definition = R"(CREATE TABLE orders (
  id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  code VARCHAR(20) CHARACTER SET latin1 COLLATE latin1_general_cs NOT NULL UNIQUE,
  `odd``name` VARCHAR(30) DEFAULT 'a''); b' COMMENT 'NOT NULL, /* or */ -- not',
  price DECIMAL(8,2) NOT NULL DEFAULT 1.5,
  doubled DECIMAL(9,2) AS (price * 2) STORED,
  secret INT,
  mark BINARY(2) DEFAULT X'FF27',
  details JSON,
  note TEXT DEFAULT ('none'),
  changed TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
  parent BIGINT UNSIGNED,
  KEY by_price (price, note(5)), KEY by_secret (secret),
  CONSTRAINT positive CHECK (price > 0), CHECK (`odd``name` <> 'it''s'),
  FOREIGN KEY (parent) REFERENCES orders (id)
) COLLATE utf8mb4_unicode_ci COMMENT 'all; of them')";

TEST_CASE("schema create keeps what a table has, under the rule's names and with its origin") {
  const std::string source_engine = GENERATE(from_range(server_engines()));
  sharded_trial job{source_engine, GENERATE(from_range(server_engines())), {orders_definition}};
  job.rules = "[[tables]]\nfrom = 'SHOP.orders'\nto = 'NEW.orders'\ndrop = ['secret']\n"
              "rename = { price = 'cost' }\norigin = { region = '{source}' }";
  const ending printed = job.command("schema create");
  CHECK_THAT(printed.err, mentions("foreign key") && mentions("index by_secret is left out"));
  CHECK(job.target.run("SHOW TABLES").empty());

  REQUIRE(job.command("schema create --apply").status == 0);
  CHECK_THAT(job.target.run("SHOW CREATE TABLE orders").at(0),
             mentions("PRIMARY KEY (`id`,`region`)") && mentions("`code` (`code`,`region`)") &&
                 mentions("KEY `by_price` (`cost`,`note`(5))") && mentions("latin1_general_cs") &&
                 mentions("utf8mb4_unicode_ci") && mentions("'NOT NULL, /* or */ -- not'") &&
                 mentions("COMMENT='all; of them'") && mentions("`cost` > 0") &&
                 mentions(" ON UPDATE ") && !mentions("FOREIGN") && !mentions("secret"));
  job.target.run("INSERT INTO orders (code, region) VALUES ('a', 'east')");
  CHECK(job.target.run("SELECT id, `odd``name`, doubled, note, HEX(mark) FROM orders") ==
        lines{"1|a'); b|3.00|none|FF27"});
  CHECK_THROWS(job.target.run("UPDATE orders SET `odd``name` = 'it''s'"));
  CHECK(job.command("schema diff").status == 0);
  CHECK_THAT(job.command("schema create --apply").out, mentions("created 0 tables; 1 there"));
}

TEST_CASE("indexes that schema create defers are missed by diff, and built once by schema index") {
  const std::string engine = GENERATE(from_range(server_engines()));
  sharded_trial job{
      engine,
      engine,
      {"CREATE TABLE notes (code INT PRIMARY KEY, n INT AUTO_INCREMENT, tag INT UNIQUE, "
       "a INT, b TEXT, KEY counted (n), KEY by_a (a), KEY by_both (a, b(3)), FULLTEXT words (b))"}};
  job.rules = "[[tables]]\nfrom = 'SHOP.notes'\nto = 'NEW.notes'\ndisjoint = true";
  const auto definition = [&] { return job.target.run("SHOW CREATE TABLE notes").at(0); };
  CHECK_THAT(job.command("schema create --defer-indexes --apply").err, mentions("schema index"));
  CHECK_THAT(definition(), mentions("UNIQUE KEY") && mentions("counted") && !mentions("by_"));
  CHECK(job.command("schema diff").status == 1);

  job.target.run("ALTER TABLE notes ADD KEY made_by_hand (a)");
  CHECK_THAT(job.command("schema index").out, mentions("ADD KEY `by_both`") && !mentions("by_a"));
  CHECK_THAT(definition(), !mentions("by_both"));
  CHECK_THAT(job.command("schema index --apply").out, mentions("indexed 1 table"));
  CHECK(job.command("schema diff").status == 0);
  CHECK_THAT(job.command("schema index --apply").out, mentions("indexed 0 tables"));
}

TEST_CASE("schema create makes a table that generates new ids, between any engines") {
  const std::string source_engine = GENERATE(from_range(engines()));
  sharded_trial job{source_engine, GENERATE(from_range(engines())), {}};
  for (database* shard : {&job.east, &job.west})
    shard->run(
        fmt::format("CREATE TABLE t (id INTEGER PRIMARY KEY {}, code VARCHAR(9), n INT DEFAULT 4)",
                    shard->is_sqlite() ? "" : "AUTO_INCREMENT"));
  job.rules = "[[tables]]\nfrom = 'SHOP.t'\nto = 'NEW.t'\ndrop = ['id']\nkey = ['code']";
  REQUIRE(job.command("schema create --apply").status == 0);
  CHECK(job.command("schema diff").status == 0);
  job.target.run("INSERT INTO t (code) VALUES ('a'), ('b')");
  CHECK(job.target.run("SELECT * FROM t ORDER BY id") == lines{"1|a|4", "2|b|4"});
  CHECK_THROWS(job.target.run("INSERT INTO t (code) VALUES ('a')"));
  CHECK_THROWS(job.target.run("INSERT INTO t (code) VALUES (NULL)"));
}

TEST_CASE("schema diff gives tables that differ alike one entry") {
  sharded_trial job{GENERATE(from_range(server_engines())), "sqlite", {}};
  for (const char* name : {"t_0", "t_1"})
    for (database* shard : {&job.east, &job.west})
      shard->run(fmt::format("CREATE TABLE {} (id INT PRIMARY KEY, n INT)", name));
  job.east.run("ALTER TABLE t_0 MODIFY n BIGINT, ADD KEY (n)");
  job.rules = "[[tables]]\nfrom = 'SHOP.t_*'\nto = 'NEW.u_{shard}'\nshard = 'id % 8'";
  CHECK_THAT(job.command("schema create --apply --tables u_0,u_1,u_2").err,
             mentions("defined otherwise"));
  job.target.run("ALTER TABLE u_1 DROP COLUMN n");

  const ending done = job.command("schema diff");
  CHECK(done.status == 1);
  CHECK_THAT(done.out, mentions("column n: is BIGINT NULL, expected INT NULL") &&
                           mentions("index (n): is extra") && mentions("column n: is missing") &&
                           mentions("5 tables, such as u_3"));
  CHECK(nlohmann::json::parse(job.command("schema diff --json").out).at("groups").size() == 3);
}

TEST_CASE("a definition that could run on into another statement is refused") {
  const table_schema known{.columns = {{.name = "a"}}};
  CHECK(parse_mysql_blueprint("CREATE TABLE `t` (`a` int COMMENT ');')", known).fields.size() == 1);
  const char* shown = GENERATE("CREATE TABLE `t` (`a` int); SELECT 1", //
                               "CREATE TABLE `t` (`a` int COMMENT 'x\\')",
                               "CREATE TABLE `t` (`a` int /*!1 ; */)", //
                               "CREATE TABLE `t` (`a` int /*!1 '*/ )",
                               "CREATE TABLE `t` (`a` int -- \n)", "CREATE TABLE `t` (`b` int)");
  CHECK_THROWS_WITH(parse_mysql_blueprint(shown, known), mentions("cannot be read"));
}

} // namespace
} // namespace penstock::test
