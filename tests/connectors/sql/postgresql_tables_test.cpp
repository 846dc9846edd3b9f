// What only PostgreSQL's tables can be.
#include "tests/connectors/sql/one_writer.hpp"
#include "tests/connectors/sql/postgresql_site.hpp"
#include "tests/rig/history.hpp"

namespace penstock::test {
namespace {

using enum outcome;
using namespace std::string_literals;

/// `t` has an id and one more column, in which `like_one` collides with `one`, and `other` does
/// not.
void check_swaps(bound_target& target, const char* one, const char* like_one, const char* other) {
  one_writer left{target, 1, 0};
  one_writer right{target, 2, 1};
  REQUIRE(left.put_all({given({"1", one}), given({"2", other}), given({"3", like_one})}) ==
          outcomes{written, written, held});
  CHECK(held_of(target).at(0).reason == hold_reason::conflict);
  left.remove(given({"3", nullptr}));

  CHECK(left.put_all({given({"1", other}), given({"2", like_one})}) == outcomes{written, written});
  CHECK(rows_of(target) == lines{"1|"s + other, "2|"s + like_one});

  CHECK(left.put(given({"1", one})) == held);
  right.put(given({"2", other}));
  CHECK(left.retry().held_after == 0);
  CHECK(rows_of(target) == lines{"1|"s + one, "2|"s + other});
}

TEST_CASE("rows swap values under each kind of PostgreSQL's unique indexes") {
  if (postgresql_engines().empty())
    return;
  const auto engine = GENERATE(from_range(postgresql_engines()));
  const auto [index, like_one] = GENERATE(Catch::Generators::table<std::string, const char*>({
      {"CREATE UNIQUE INDEX ON t (v) WHERE v <> 'free'", "a"},
      {"CREATE UNIQUE INDEX ON t (lower(v))", "A"},
      {"CREATE UNIQUE INDEX ON t (v COLLATE folded)", "A"},
      {"CREATE UNIQUE INDEX ON t (v) INCLUDE (id)", "a"},
      {"CREATE UNIQUE INDEX ON t (v) NULLS NOT DISTINCT", "a"},
      {"ALTER TABLE t ADD EXCLUDE (v WITH =)", "a"},
  }));
  CAPTURE(engine, index);
  bound_target target{engine,
                      {folded_collation, "CREATE TABLE t (id INT PRIMARY KEY, v TEXT)", index}};
  check_swaps(target, "a", like_one, "b");
}

TEST_CASE("rows swap ranges that must not overlap") {
  if (postgresql_engines().empty())
    return;
  bound_target target{
      GENERATE(from_range(postgresql_engines())),
      {"CREATE TABLE t (id INT PRIMARY KEY, v int4range, EXCLUDE USING gist (v WITH &&))"}};
  check_swaps(target, "[1,5)", "[4,7)", "[10,12)");
}

TEST_CASE("rows outside a partial index share a value, and none is displaced") {
  if (postgresql_engines().empty())
    return;
  bound_target target{GENERATE(from_range(postgresql_engines())),
                      {"CREATE TABLE t (id INT PRIMARY KEY, v TEXT, is_live BOOLEAN)",
                       "CREATE UNIQUE INDEX ON t (v) WHERE is_live"}};
  one_writer node{target};
  CHECK(node.put_all({given({"1", "a", "0"}), given({"2", "a", "1"}), given({"3", "a", "0"}),
                      given({"4", "a", "1"})}) == outcomes{written, written, written, held});
  CHECK(node.put(given({"2", "a", "0"})) == written);
  CHECK(node.retry().released == 1);
  CHECK(target.db.run("SELECT id, is_live::int FROM t ORDER BY 1") ==
        lines{"1|0", "2|0", "3|0", "4|1"});
}

TEST_CASE("citext is compared as the server does in a unique value, and by its bytes in a key") {
  if (postgresql_engines().empty())
    return;
  const postgresql_site site{GENERATE(from_range(postgresql_engines()))};
  const std::string home = GENERATE("public", "extensions");
  CAPTURE(site.url(), home);
  bound_target values{site.url(),
                      {"CREATE SCHEMA extensions", "CREATE EXTENSION citext SCHEMA " + home,
                       "CREATE TABLE t (id INT PRIMARY KEY, v " + home + ".citext UNIQUE)"}};
  check_swaps(values, "a", "A", "b");

  bound_target keys{site.url(), {"CREATE TABLE t (id " + home + ".citext PRIMARY KEY, n INT)"}};
  one_writer node{keys};
  CHECK(node.put_all({given({"Ab", "1"}), given({"aB", "2"})}) == outcomes{written, held});
  CHECK(node.remove(given({"AB", nullptr})) == written);
  CHECK(rows_of(keys) == lines{"Ab|1"});
  node.remove(given({"Ab", nullptr}));
  CHECK(node.retry().released == 1);
  CHECK(rows_of(keys) == lines{"aB|2"});
}

TEST_CASE("identity columns take the source's values, and one that cannot change holds its row") {
  if (postgresql_engines().empty())
    return;
  bound_target target{GENERATE(from_range(postgresql_engines())),
                      {"CREATE TABLE t (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "
                       "serial INT GENERATED ALWAYS AS IDENTITY, v TEXT UNIQUE, "
                       "twice INT GENERATED ALWAYS AS (id * 2) STORED)"}};
  one_writer node{target};
  const auto image = [](const char* id, const char* serial, const char* text) {
    return cells{value{id}, value{serial}, value{text}, {}};
  };
  node.put_all({image("0", "70", "a"), image("5", "75", "b")});
  CHECK(node.put_all({image("0", "70", "b"), image("5", "75", "a")}) == outcomes{written, written});
  CHECK(node.patch({value{"5"}, {}, value{"c"}, {}}) == written);
  CHECK(rows_of(target) == lines{"0|70|b|0", "5|75|c|10"});

  CHECK(node.put_all({image("0", "71", "d"), image("5", "75", "e")}) == outcomes{held, written});
  CHECK_THAT(held_of(target).at(0).detail, mentions("serial is GENERATED ALWAYS"));
  CHECK(rows_of(target) == lines{"0|70|b|0", "5|75|e|10"});
}

TEST_CASE("a table that has nothing but its identity takes a row twice") {
  if (postgresql_engines().empty())
    return;
  bound_target target{GENERATE(from_range(postgresql_engines())),
                      {"CREATE TABLE t (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY)"}};
  one_writer node{target};
  node.put(given({"7"}));
  CHECK(node.put_all({given({"7"}), given({"8"})}) == outcomes{written, written});
  CHECK(rows_of(target) == lines{"7", "8"});
}

TEST_CASE("a partitioned table is one table, and a row that has no partition waits for it") {
  if (postgresql_engines().empty())
    return;
  bound_target target{GENERATE(from_range(postgresql_engines())),
                      {"CREATE TABLE t (id INT PRIMARY KEY, v TEXT) PARTITION BY RANGE (id)",
                       "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)",
                       "CREATE TABLE middle PARTITION OF t FOR VALUES FROM (10) TO (20)"}};
  REQUIRE(target.tables->tables().size() == 1);
  one_writer node{target};
  CHECK(node.put_all({given({"1", "a"}), given({"11", "b"}), given({"21", "c"})}) ==
        outcomes{written, written, held});
  CHECK(node.patch({value{"11"}, value{"d"}}) == written);
  node.remove(given({"1", nullptr}));
  target.db.run("CREATE TABLE high PARTITION OF t DEFAULT");
  CHECK(node.retry().released == 1);
  CHECK(rows_of(target) == lines{"11|d", "21|c"});
}

TEST_CASE("rows arrive before their parents, and a displaced parent keeps its children") {
  if (postgresql_engines().empty())
    return;
  bound_target target{GENERATE(from_range(postgresql_engines())),
                      {"CREATE TABLE t (id INT PRIMARY KEY, v TEXT UNIQUE, "
                       "parent INT REFERENCES t ON DELETE CASCADE)"}};
  one_writer node{target};
  CHECK(node.put_all({given({"3", "c", "1"}), given({"4", "d", "2"})}) ==
        outcomes{written, written});
  node.put_all({given({"1", "a", nullptr}), given({"2", "b", nullptr})});
  node.put_all({given({"1", "b", nullptr}), given({"2", "a", nullptr})});
  CHECK(rows_of(target) == lines{"1|b|NULL", "2|a|NULL", "3|c|1", "4|d|2"});
}

} // namespace
} // namespace penstock::test
