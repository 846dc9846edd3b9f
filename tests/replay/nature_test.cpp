// Which statements a replay may send.
#include "replay/replay_server.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

std::string read_only_reason(const std::string& sql) {
  return std::string{reason_to_skip(powers_of(sql_terms{sql}, {"bump"}), {}, false)};
}

TEST_CASE("a read-only replay sends reads, and what keeps a session") {
  const std::string sql =
      GENERATE("select 'update', replace(a, 1, 2) from t", "(select 1) union (select 2)",
               "with c as (select 1) select * from c", "with c as (select 1) (select * from c)",
               "show create table t", "explain select 1", "begin", "start transaction read only",
               "commit", "rollback to savepoint s", "set names latin1",
               "set @global_id = 'password'", "/* app:underwriter */ commit",
               "/*!40101 SET @a = 1 */", "set session transaction isolation level read committed",
               "select /*!40001 SQL_NO_CACHE */ * from mysql.user");
  CAPTURE(sql);
  CHECK(read_only_reason(sql).empty());
}

TEST_CASE("a read-only replay holds back everything else, and says why") {
  const auto [sql, reason] = GENERATE(Catch::Generators::table<std::string, std::string>({
      {"/* x */ INSERT INTO t VALUES (1)", "writes"},
      {"with c as (select 1) delete from t", "writes"},
      {"create temporary table t (a int)", "writes"},
      {"truncate t", "writes"},
      {"explain analyze update t, u set a = 1", "writes"},
      {"select 1 from t for update", "writes"},
      {"select get_lock('a', 1)", "writes"},
      {"select next value for s", "writes"},
      {"lock tables t read", "writes"},
      {"start transaction read write", "writes"},
      {"set session transaction read write", "writes"},
      {"set @@`tx_read_only` = 0", "writes"},
      {"call p()", "routines"},
      {"select shop.`Bump` (1)", "routines"},
      {"select 1 into outfile 'f'", "files"},
      {R"(select '\' into outfile 'f' -- ')", "files"},
      {"select load_file('f')", "files"},
      {"load data local infile 'f' into table t", "files"},
      {"set @a = 1, global max_connections = 1", "admin"},
      {"set statement max_statement_time = 1 for delete from t", "admin"},
      {"/*!99999 select */ flush tables", "admin"},
      {"begin not atomic delete from t; end", "admin"},
      {"execute immediate 'delete from t'", "admin"},
      {"update mysql.user set a = 1", "admin"},
      {"drop database shop", "admin"},
      {"create user u", "admin"},
      {"start replica", "admin"},
      {"kill 7", "admin"},
      {"", "admin"},
  }));
  CAPTURE(sql);
  CHECK(read_only_reason(sql) == reason);
}

TEST_CASE("files and administration need both the word and a disposable server") {
  const sql_powers all{true, true, true, true};
  for (const sql_powers needed : {sql_powers{.files = true}, sql_powers{.admin = true}}) {
    CHECK_FALSE(reason_to_skip(needed, all, false).empty());
    CHECK_FALSE(reason_to_skip(needed, {.writes = true}, true).empty());
    CHECK(reason_to_skip(needed, all, true).empty());
  }
}

TEST_CASE("what a trigger ran is told from what a client sent") {
  CHECK(is_from_trigger(sql_terms{"insert into audit values (NEW.id)"}));
  CHECK_FALSE(is_from_trigger(
      sql_terms{"insert into t values (1) as new on duplicate key update a = new.a"}));
  CHECK_FALSE(is_from_trigger(sql_terms{"select a from old.t"}));
}

TEST_CASE("a result that may rightly differ is not settled") {
  for (const char* sql :
       {"select now()", "select @@version", "select @v", "select 1 from `information_schema`.t",
        "select * from (select a from t order by a) q limit 1", "select a from t limit 1",
        "select unix_timestamp()"})
    CHECK_FALSE(has_settled_result(sql_terms{sql}));
  for (const char* sql : {"select now, user from t", "select a from t order by a limit 1",
                          "select unix_timestamp(a)"})
    CHECK(has_settled_result(sql_terms{sql}));
}

} // namespace
} // namespace penstock::test
