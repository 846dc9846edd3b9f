// SQL ids, and what a statement says of its tables.
#include "replay/sql_tables.hpp"
#include "replay/sql_template.hpp"
#include "tests/support/catch.hpp"

#include <set>

namespace penstock::test {
namespace {

using lines = std::vector<std::string>;

std::string id_of(std::string_view sql) {
  return spell_id(sql_template{sql_terms{sql}}.id());
}

std::string text_of(std::string_view sql) {
  return sql_template{sql_terms{sql}}.text();
}

lines tables_in(std::string_view sql) {
  return names_of(tables_of(sql_terms{sql}));
}

TEST_CASE("every spelling of a value has the same id") {
  const std::string spelling = GENERATE(
      "0", "-1", "+ 2", "1.5", ".5", "5.", "1e9", "-1.5E-3", "0x1F", "0b01", "x'1f'", "B'01'", "''",
      "'it''s'", R"('a\'b')", R"('c:\\')", R"("q")", "N'x'", "_utf8mb4'x'", "_binary 'x'",
      "_binary 0x00", "_latin1 X'41'", "'a' 'b'", "NULL", "true", "?", "'-- /* no comment'");
  CHECK(text_of("SELECT a FROM t WHERE b = " + spelling + " AND c") ==
        "select a from t where b = ? and c");
}

TEST_CASE("spacing, letter case, backticks and comments leave the id as it is") {
  const std::string plain = id_of("select a, b from t where c >= 1");
  CHECK(id_of("/* app:7 */ SELECT `A`,b # why\nFROM\tt -- it's so\nWHERE c>=2;") == plain);
  CHECK(id_of("select /*+ INDEX(t c) */ a, b from t /*!50000 where c >= 3 */") == plain);
}

TEST_CASE("lists and further rows are folded") {
  CHECK(text_of("select 1 from t where a in (1) or (a, b) IN ((1, -2), ('x', NULL))") ==
        "select ? from t where a in (?+) or (a, b) in (?+)");
  CHECK(text_of("insert into t (a, b) values (1, now()), (2, f(3)) on duplicate key update a = "
                "values(a)") ==
        "insert into t(a, b) values (?, now()) on duplicate key update a = values (a)");
  CHECK(id_of("REPLACE value VALUE (1), (2)") == id_of("REPLACE value VALUE (3)"));
  CHECK(text_of("select 1 from t where a in (select 2) and b in (c, 3)") ==
        "select ? from t where a in (select ?) and b in (c, ?)");
}

TEST_CASE("what changes a statement's meaning changes its id") {
  const lines all{"select a from t1",     "select a from t2",     "select a - 1 from t1",
                  "select a + 1 from t1", "select t1.1a from t1", "select 1a from t1",
                  "select 1 from t1",     "select `a b` from t1", "select a b from t1",
                  "select a is null",     "select a is not null", "select a is true",
                  "select a <= 1",        "select a <=> 1",       "select 2*/* x */3"};
  std::set<std::string> ids;
  for (const std::string& sql : all)
    ids.insert(id_of(sql));
  CHECK(ids.size() == all.size());
  CHECK(text_of(all.back()) == "select ? * ?");
}

TEST_CASE("ids are those that captures and rounds have stored") {
  CHECK(id_of("SELECT c FROM sbtest1 WHERE id=5") == "q0e5ebb847d92eb2b");
  CHECK(id_of("INSERT INTO `shop`.`Orders` VALUES (1,'é',NULL),(2,0x00,-1.5)") ==
        "qe6c2b63ff977b089");
  CHECK(id_of("UPDATE t SET j = j->>'$.a', @n := @n+1 WHERE k IN (1,2) AND d IS NOT NULL") ==
        "qc1e0f102e8c997d6");
}

TEST_CASE("a template knows its tables") {
  const auto [sql, tables] = GENERATE(Catch::Generators::table<std::string, lines>({
      {"select * from a x, `s 1`.b as y left join c on x.i = c.i, d where 1",
       {"a", "s 1.b", "c", "d"}},
      {"select (select 1 from a), extract(day from z) from (select 1 from b) q join (c, d)",
       {"a", "b", "c", "d"}},
      {"select straight_join z from a force index for join (i, j) straight_join b order by y, z",
       {"a", "b"}},
      {"with recursive r (n) as (select 1 from a), s as (select 2) select * from r, s, b",
       {"a", "b"}},
      {"select z from a group by y with rollup union select 1 from dual for update", {"a"}},
      {"select replace(z, 1, 2), t.from into @x, @y from a, json_table(z, '$' columns (n int path "
       "'$')) j",
       {"a"}},
      {"insert ignore into a (y, z) select y, z from b on duplicate key update y = 1, z = 2",
       {"a", "b"}},
      {"replace a set y = 1, z = 2", {"a"}},
      {"update low_priority a, b join c using (y, z) set a.y = 1, b.z = 2", {"a", "b", "c"}},
      {"delete x from a x join b on 1 where z in (select z from c)", {"a", "b", "c"}},
      {"delete from a using a, b", {"a", "b"}},
      {"create table if not exists a (y int references b (y) on update cascade)", {"a", "b"}},
      {"create unique index i on a (y)", {"a"}},
      {"drop table if exists a, b", {"a", "b"}},
      {"truncate table a", {"a"}},
      {"lock tables a read, b write", {"a", "b"}},
      {"load data infile 'f' replace into table a", {"a"}},
      {"show tables from a", {}},
      {"select 'from a'", {}},
  }));
  CAPTURE(sql);
  CHECK(tables_in(sql) == tables);
}

TEST_CASE("a column is tied to a value, to another column, or not at all") {
  const auto tie = [](const std::string& rest) {
    const std::string sql = "select i.user_id from orders o join items i " + rest;
    const sql_terms terms{sql};
    return tie_of(terms, tables_of(terms).at(1), "user_id");
  };
  CHECK(tie("on i.order_id = o.id where o.user_id = 7") == column_tie::loose);
  CHECK(tie("where i.user_id > 7") == column_tie::loose);
  CHECK(tie("on o.user_id = I.`USER_ID`") == column_tie::to_column);
  CHECK(tie("using (order_id, user_id)") == column_tie::to_column);
  CHECK(tie("where i.user_id in (7, 8)") == column_tie::to_column);
  CHECK(tie("where 7 = i.user_id") == column_tie::to_value);
}

} // namespace
} // namespace penstock::test
