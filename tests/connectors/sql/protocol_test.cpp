#include "tests/connectors/sql/one_writer.hpp"
#include "tests/rig/history.hpp"

namespace penstock::test {
namespace {

using enum outcome;

const lines badge{"CREATE TABLE t (id INT PRIMARY KEY, code VARCHAR(8) NOT NULL UNIQUE, "
                  "note VARCHAR(8) DEFAULT 'none', CHECK (code <> 'bad'))"};

TEST_CASE("a write that collides is held, and changes no row") {
  bound_target target{GENERATE(from_range(contract_engines())), badge};
  one_writer node{target};
  node.put_all({given({"1", "a", "x"}), given({"2", "b", "y"})});

  CHECK(node.put(given({"3", "a", "new"})) == held);
  CHECK(node.put(given({"2", "a", "new"})) == held);
  CHECK(rows_of(target) == lines{"1|a|x", "2|b|y"});
  for (const held_entry& entry : held_of(target))
    CHECK(entry.blocker == named_values{{"id", "1"}});
  CHECK(node.retry().held_after == 2);
}

TEST_CASE("a swap across nodes displaces the held blocker, and keeps its other columns") {
  bound_target target{GENERATE(from_range(contract_engines())), badge};
  one_writer one{target, 1, 0};
  one_writer other{target, 2, 1};
  one.put_all({given({"1", "a", "x"}), given({"2", "b", "y"})});

  CHECK(one.patch({value{"1"}, value{"b"}, {}}) == held);
  CHECK(other.patch({value{"2"}, value{"a"}, {}}) == written);
  CHECK(rows_of(target) == lines{"2|a|y"});
  CHECK(other.retry().released == 1);
  CHECK(rows_of(target) == lines{"1|b|x", "2|a|y"});
}

TEST_CASE("a held row that keeps the contested value is not displaced") {
  bound_target target{GENERATE(from_range(contract_engines())),
                      {"CREATE TABLE t (id INT PRIMARY KEY, a INT UNIQUE, b INT UNIQUE)"}};
  one_writer node{target};
  node.put_all({given({"1", "1", "1"}), given({"2", "2", "2"})});
  CHECK(node.put(given({"1", "1", "2"})) == held);
  CHECK(node.put(given({"3", "1", "3"})) == held);
  CHECK(rows_of(target) == lines{"1|1|1", "2|2|2"});
}

TEST_CASE("a held row that has just been written is not displaced by its rival") {
  bound_target target{GENERATE(from_range(contract_engines())), badge};
  one_writer node{target};
  node.put_all({given({"1", "a", "x"}), given({"9", "z", "x"})});
  REQUIRE(node.put(given({"2", "a", "x"})) == held);

  CHECK(node.put_all({given({"0", "z", "x"}), given({"2", "b", "x"}), given({"3", "b", "x"})}) ==
        outcomes{held, written, held});
  CHECK(rows_of(target) == lines{"1|a|x", "2|b|x", "9|z|x"});
}

TEST_CASE("a newer change supersedes a held image") {
  bound_target target{GENERATE(from_range(contract_engines())), badge};
  one_writer node{target};
  node.put(given({"1", "a", "x"}));
  node.put_all({given({"2", "a", "kept"}), given({"3", "a", "gone"})});

  CHECK(node.patch({value{"2"}, value{"c"}, {}}) == written);
  CHECK(node.remove({value{"3"}, {}, {}}) == written);
  node.remove({value{"1"}, {}, {}});
  CHECK(node.retry().held_before == 0);
  CHECK(rows_of(target) == lines{"2|c|kept"});
}

TEST_CASE("a change supersedes its held image, however many others are held") {
  bound_target target{GENERATE(from_range(contract_engines())), badge};
  const int count = GENERATE(1, 20);
  one_writer node{target};
  node.put(given({"0", "a", "x"}));
  for (int id = 1; id <= count; ++id)
    REQUIRE(node.put(given({std::to_string(id).c_str(), "a", "x"})) == held);
  for (int id = 1; id <= count; ++id)
    REQUIRE(node.remove({value{std::to_string(id)}, {}, {}}) == written);
  CHECK(held_of(target).empty());
}

TEST_CASE("a delete from a small table waits for no other row's lock") {
  if (contract_servers().empty())
    return;
  bound_target target{GENERATE(from_range(contract_servers())), badge};
  one_writer node{target};
  node.put_all({given({"1", "a", "x"}), given({"2", "b", "x"}), given({"3", "c", "x"})});
  target.db.run(target.db.is_postgresql() ? "ANALYZE t" : "ANALYZE TABLE t");
  const auto other = target.db.connect();
  other->run({"START TRANSACTION"});
  other->run({"UPDATE t SET note = 'locked' WHERE id = 3"});
  CHECK(node.remove_all({{value{"1"}, {}, {}}, {value{"2"}, {}, {}}}) ==
        outcomes{written, written});
  CHECK(rows_of(target) == lines{"3|c|x"});
}

TEST_CASE("a rejected row is held, and the rest of its batch is written") {
  bound_target target{GENERATE(from_range(contract_engines())), badge};
  one_writer node{target};
  CHECK(node.put_all({given({"1", "a", "x"}), given({"2", "bad", "x"}), given({"3", nullptr, "x"}),
                      given({"4.5", "d", "x"}), given({"5", "e", nullptr})}) ==
        outcomes{written, held, held, held, written});
  CHECK(rows_of(target) == lines{"1|a|x", "5|e|NULL"});
  for (const held_entry& entry : held_of(target))
    CHECK(entry.reason == hold_reason::rejected);
}

TEST_CASE("a partial image never creates a row") {
  bound_target target{GENERATE(from_range(contract_engines())), badge};
  one_writer node{target};
  CHECK(node.patch({value{"1"}, value{"a"}, {}}) == held);
  CHECK(held_of(target).at(0).reason == hold_reason::incomplete);
  CHECK(rows_of(target).empty());

  target.db.run("INSERT INTO t VALUES (1, 'old', 'copied')");
  CHECK(node.retry().released == 1);
  CHECK(rows_of(target) == lines{"1|a|copied"});
}

TEST_CASE("an update leaves the target's own columns as they are, whatever they hold") {
  bound_target target{"sqlite",
                      {"CREATE TABLE t (id INT PRIMARY KEY, n INT, mine, at DATETIME, "
                       "needed TEXT NOT NULL)",
                       "INSERT INTO t VALUES (1, 1, 5, 1700000000, 'x')"}};
  CHECK(one_writer{target}.patch({value{"1"}, value{"2"}, {}, {}, {}}) == written);
  CHECK(target.db.run("SELECT *, typeof(mine) FROM t") == lines{"1|2|5|1700000000|x|integer"});
}

TEST_CASE("the target's ON UPDATE clause also works beside a conflict, and after one") {
  if (server_engines().empty())
    return;
  bound_target target{GENERATE(from_range(mysql_engines())),
                      {"CREATE TABLE t (id INT PRIMARY KEY, code INT UNIQUE, at DATETIME DEFAULT "
                       "'2001-01-01' ON UPDATE CURRENT_TIMESTAMP)",
                       "INSERT INTO t (id, code) VALUES (1, 1), (2, 2), (3, 3)"}};
  one_writer node{target};
  CHECK(node.put_all({{value{"2"}, value{"20"}, {}}, {value{"4"}, value{"1"}, {}}}) ==
        outcomes{written, held});
  CHECK(node.put({value{"3"}, value{"30"}, {}}) == written);
  CHECK(target.db.run("SELECT id FROM t WHERE at > '2001-01-01' ORDER BY id") == lines{"2", "3"});
}

TEST_CASE("a swap within a batch keeps the target's own columns") {
  bound_target target{GENERATE(from_range(contract_engines())), badge};
  one_writer node{target};
  node.put_all({given({"1", "a", "x"}), given({"2", "b", "y"})});
  node.put_all({{value{"1"}, value{"b"}, {}}, {value{"2"}, value{"a"}, {}}});
  CHECK(rows_of(target) == lines{"1|b|x", "2|a|y"});
}

TEST_CASE("whoever has locked a row sees that it was held meanwhile") {
  if (contract_servers().empty())
    return;
  bound_target target{GENERATE(from_range(contract_servers())), badge};
  one_writer node{target};
  node.put_all({given({"1", "a", "x"}), given({"2", "b", "y"})});
  const table& definition = *target.tables->tables().at(0);
  const std::vector keys{row_key{given({"2"})}};
  auto& store = dynamic_cast<transaction&>(target.opened->store());
  const transaction_scope scope{store};
  REQUIRE(store.lock_held(definition, shelf::rows, keys).empty());
  REQUIRE(node.put(given({"2", "a", "y"})) == held);
  REQUIRE(store.lock_rows(definition, keys).size() == 1);
  CHECK(store.lock_held(definition, shelf::rows, keys).size() == 1);
}

TEST_CASE("large held rows are read a few at a time, and all are retried") {
  const auto engine = GENERATE(from_range(contract_engines()));
  const std::string type = is_postgresql(engine) ? "TEXT" : "LONGTEXT";
  bound_target target{engine,
                      {"CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL, body " + type + ")"}};
  const std::string body(3'000'000, 'x');
  one_writer node{target};
  for (const char* id : {"1", "2", "3"})
    REQUIRE(node.patch({value{id}, {}, value{body}}) == held);
  CHECK(held_of(target).size() == 2);
  target.db.run("INSERT INTO t VALUES (1, 0, ''), (2, 0, ''), (3, 0, '')");
  CHECK(node.retry().released == 3);
}

TEST_CASE("keys that differ only in letter case are two rows") {
  const auto engine = GENERATE(from_range(contract_engines()));
  const std::string type = engine == "sqlite" ? "TEXT COLLATE NOCASE" : "VARCHAR(8) CHARSET latin1";
  bound_target target{
      engine,
      is_postgresql(engine)
          ? lines{folded_collation, "CREATE TABLE t (id TEXT COLLATE folded PRIMARY KEY, n INT)"}
          : lines{"CREATE TABLE t (id " + type + " PRIMARY KEY, n INT)"}};
  one_writer node{target};
  node.put(given({"éa", "1"}));
  CHECK(node.put(given({"éA", "2"})) == held);
  CHECK(node.remove(given({"éA", nullptr})) == written);
  CHECK(node.remove(given({"😀a", nullptr})) == written);
  CHECK(rows_of(target) == lines{"éa|1"});
}

TEST_CASE("a table's own conflict clause cannot drop a row") {
  const std::string clause = GENERATE("IGNORE", "REPLACE");
  bound_target target{
      "sqlite",
      {"CREATE TABLE t (id INTEGER PRIMARY KEY, code TEXT UNIQUE ON CONFLICT " + clause + ")"}};
  one_writer node{target};
  node.put_all({given({"1", "a"}), given({"2", "b"})});
  CHECK(node.put(given({"2", "a"})) == held);
  CHECK(node.put(given({"3", "a"})) == held);
  CHECK(rows_of(target) == lines{"1|a", "2|b"});
}

TEST_CASE("names and values are never read as SQL") {
  const auto engine = GENERATE(from_range(contract_engines()));
  const lines names = is_postgresql(engine) ? lines{R"("a""b {c}?$1")", R"("I%d\")", R"("v'`")"}
                                            : lines{"`a``b {c}?`", "`i``d`", "`v'\"`"};
  bound_target target{engine,
                      {"CREATE TABLE " + names[0] + " (" + names[1] + " VARCHAR(40) PRIMARY KEY, " +
                       names[2] + " VARCHAR(40) UNIQUE)"}};
  const char* text = R"(\'); DELETE FROM t; -- ? {} %_\)";
  one_writer node{target};
  CHECK(node.put(given({text, text})) == written);
  CHECK(node.put(given({"'", text})) == held);
  CHECK(node.remove(given({text, nullptr})) == written);
  CHECK(node.retry().released == 1);
  CHECK(target.db.run("SELECT * FROM " + names[0]) == lines{std::string{"'|"} + text});
}

TEST_CASE("records of format 1 are read, and a newer format is refused") {
  bound_target target{"sqlite", badge};
  target.db.run(
      "INSERT INTO _penstock_held VALUES ('" + target.db.name() +
      "', '', 't', '7f774bb46e7e342a2d9d0514b27cee622012f7415645345054f8cd31e1dda661', 'conflict', "
      R"('{"key":{"id":"2"},"image":{"id":"2","code":{"base64":"YQ=="},"note":null},)"
      R"("removes":false,"writes":true,"complete":true,"reason":"conflict","detail":"",)"
      R"("origin":"topic:0@3","blocker":{"id":"1"}}'))");
  CHECK(one_writer{target}.retry().released == 1);
  CHECK(target.opened->store().count_held().empty());
  CHECK(rows_of(target) == lines{"2|a|NULL"});

  target.db.run("UPDATE _penstock_meta SET value = '99'");
  CHECK_THROWS_WITH(open_target(target.db.address(), "job")->prepare(), mentions("has format 99"));
}

} // namespace
} // namespace penstock::test
