#include "tests/engines/crossing.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock::test {
namespace {

/// As the server spells them, so that it rests on nothing of Penstock's.
void check_alike_in_postgresql(database& source, database& target, const std::string& table,
                               const std::string& columns = "*") {
  const std::string query =
      fmt::format("SELECT r::text FROM (SELECT {} FROM {}) AS r ORDER BY 1", columns, table);
  CHECK(target.run(query) == source.run(query));
}

void change_postgresql_rows(database& source) {
  const lines columns = columns_of(source, "kinds");
  for (int round = 0; round < 2; ++round)
    source.run(
        fmt::format("INSERT INTO kinds ({0}) SELECT {0} FROM kinds WHERE id <= 5 ORDER BY id",
                    fmt::join(columns, ", ")));
  source.run(fmt::format("UPDATE kinds a SET ({0}) = (SELECT {0} FROM kinds WHERE id = 11 - a.id) "
                         "WHERE id BETWEEN 6 AND 10",
                         fmt::join(columns, ", ")));
  source.run("DELETE FROM kinds WHERE id <= 5");
  source.run("UPDATE keyed SET n = n + 10");
  source.run("UPDATE keyed SET feeling = 'glad' WHERE n = 11");
  source.run("DELETE FROM keyed WHERE n = 13");
  source.run("DELETE FROM required");
}

TEST_CASE("PostgreSQL's own types go to PostgreSQL and MySQL, by copy and through Debezium") {
  if (!has_debezium())
    return;
  const bool schemas = GENERATE(true, false);
  CAPTURE(schemas);
  database source{"postgresql"};
  load(source, "postgresql_types.sql");
  const debezium feed{source, {.schemas = schemas}};
  crossing same{source, "postgresql"};
  // Without schemas, nothing tells what a column of MySQL's text or JSON was.
  crossing other{source, "mysql",
                 schemas ? "drop = ['twice']"
                         : "drop = ['twice', 'span', 'zoned_clock', 'numbers', 'texts', 'tokens', "
                           "'flags']"};
  for (crossing* job : {&same, &other}) {
    job->create();
    job->follow(feed);
    CHECK(job->differences() == nothing);
  }

  change_postgresql_rows(source);
  for (crossing* job : {&same, &other}) {
    job->catch_up();
    CHECK(job->held() == nothing);
    CHECK(job->differences() == nothing);
  }
  check_alike_in_postgresql(source, same.target, "keyed");
  lines columns = columns_of(source, "kinds");
  std::ranges::replace(columns, "amount", "trim_scale(amount)");
  check_alike_in_postgresql(source, same.target, "kinds",
                            fmt::format("id, twice, {}", fmt::join(columns, ", ")));
  CHECK(other.target.run("SELECT flag, token, tree, feeling, host, bit9 + 0, cash, HEX(bytes), "
                         "instant FROM kinds WHERE id = 13") ==
        lines{"1|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|[]|it's ok|10.0.0.1/8|256|-0.01|00|"
              "2021-10-30 19:45:00.000000"});
  if (schemas)
    CHECK(other.target.run("SELECT span, numbers, flags FROM kinds WHERE id = 12") ==
          lines{"P1Y2M3DT4H5M6.789S|[-2147483648, null, 2147483647]|[true, false, null]"});
}

TEST_CASE(
    "a PostgreSQL table keeps its indexes, checks and formulas there, and MySQL's lists them") {
  if (!has_engines())
    return;
  database source{"postgresql"};
  load(source, "postgresql_types.sql");
  crossing same{source, "postgresql"};
  CHECK_THAT(same.create(), mentions("share loses its type") && !mentions("left out"));
  for (const char* query :
       {"SELECT indisunique, substring(pg_get_indexdef(indexrelid) FROM 'USING.*') FROM pg_index "
        "WHERE indrelid = 'kinds'::regclass ORDER BY 2",
        "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'kinds'::regclass "
        "ORDER BY 1",
        "SELECT attname, format_type(atttypid, atttypmod), attgenerated, pg_get_expr(adbin, "
        "adrelid),"
        " col_description(attrelid, attnum), obj_description(attrelid, 'pg_class') "
        "FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE "
        "attrelid = 'kinds'::regclass AND attname NOT IN ('feeling', 'share') ORDER BY attnum"})
    CHECK(same.target.run(query) == source.run(query));

  crossing other{source, "mysql"};
  const std::string losses = other.create();
  for (const char* loss :
       {"token is text, and no uuid", "the default of token is left out", "span is text",
        "amount cannot hold more than 35 digits before the point", "f64 cannot hold NaN",
        "amount cannot hold more than 30 digits after the point", "day cannot hold infinity",
        "instant has no time zone", "numbers is JSON", "tree cannot hold a number in JSON",
        "the formula of twice is left out", "index by_tree is left out",
        "index lowered is left out", "index only_flagged is left out", "checks are left out",
        "name is in a key"})
    CHECK_THAT(losses, mentions(loss));
  CHECK_THAT(losses, !mentions("texts cannot hold"));
}

TEST_CASE("check names the columns that Debezium cannot carry") {
  if (!has_engines())
    return;
  database source{"postgresql"};
  source.run("CREATE TABLE t (id int PRIMARY KEY, spans interval[], "
             "twice int GENERATED ALWAYS AS (id * 2) STORED)");
  const std::string engine = GENERATE("postgresql", "mysql");
  crossing job{source, engine};
  job.create();
  job.input = "files = ['p0']";
  job.format = "debezium";
  const ending checked = job.expect(0, "check");
  const std::string said = checked.out + checked.err;
  CHECK_THAT(said, mentions("Debezium cannot carry spans"));
  CHECK(mentions("Debezium cannot carry twice").match(said) == (engine == "mysql"));
}

TEST_CASE("a rule that places rows by a column needs it in the log") {
  if (!has_engines())
    return;
  database source{"postgresql"};
  source.run("CREATE TABLE t (id int PRIMARY KEY, region int NOT NULL)");
  crossing job{source, "mysql", "where = 'region = 1'"};
  job.create();
  job.input = "files = ['p0']";
  job.format = "debezium";
  const ending checked = job.expect(2, "check");
  CHECK_THAT(checked.out + checked.err, mentions("by region") && mentions("REPLICA IDENTITY FULL"));
  source.run("ALTER TABLE t REPLICA IDENTITY FULL");
  job.expect(0, "check");
}

TEST_CASE("with no source to ask, such a rule stops at a delete that may lack the column") {
  if (!server("postgresql"))
    return;
  trial job{"postgresql",
            {"CREATE TABLE t (id int PRIMARY KEY, st int)", "INSERT INTO t VALUES (1, 1)"}};
  job.format = "debezium";
  job.rules = "where = 'st = 1'";
  job.send(0, R"({"op":"d","before":{"id":1,"st":null},"after":null,"source":)"
              R"({"connector":"postgresql","db":"postgres","schema":"shop","table":"t"}})");
  const ending done = job.run_to_end();
  CHECK(done.status == 3);
  CHECK_THAT(done.err, mentions("may have logged only its primary key"));
  CHECK(job.checkpointed() == 0);
}

struct large_column {
  std::string name, type, value;
};

large_column array_of(const std::string& name, const std::string& type, const std::string& item) {
  return {name + "s", type + "[]", fmt::format("array_fill('{}'::{}, ARRAY[3000])", item, type)};
}

const std::vector<large_column> marked{
    {"words", "text", "repeat('é', 3000)"},
    {"bytes", "bytea", R"(repeat('\377', 3000)::bytea)"},
    {"tree", "jsonb", "to_jsonb(repeat('a', 3000))"},
    array_of("text", "text", "a"),
    array_of("varchar", "varchar", "a"),
    array_of("int", "integer", "-1"),
    array_of("bigint", "bigint", "9223372036854775807"),
    array_of("uuid", "uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")};
/// Those that can be read only with a schema.
const std::vector<large_column> encoded{
    array_of("char", "char(3)", "a"), array_of("date", "date", "2020-01-02"),
    array_of("bytea", "bytea", R"(\x00ff)"), array_of("json", "json", R"({"a": 1})"),
    array_of("jsonb", "jsonb", "[1.5]")};
const std::vector<large_column> unmarked{
    array_of("smallint", "smallint", "-1"),
    array_of("real", "real", "0.1"),
    array_of("double", "float8", "1e23"),
    array_of("numeric", "numeric", "1.50"),
    array_of("boolean", "boolean", "t"),
    array_of("time", "time", "01:02:03.5"),
    array_of("moment", "timestamp", "2020-01-02 03:04:05.5"),
    array_of("instant", "timestamptz", "2020-01-02 03:04:05.5+00"),
    array_of("inet", "inet", "10.0.0.1"),
    array_of("range", "int4range", "[1,2)")};

/// Its values are stored apart from the row. Returns the statement that adds row 1.
std::string create_large(database& in, const std::string& table,
                         const std::vector<large_column>& columns) {
  in.run(fmt::format("CREATE TABLE {} (id int PRIMARY KEY, n int)", table));
  std::string values;
  for (const auto& [name, type, value] : columns) {
    in.run(fmt::format("ALTER TABLE {0} ADD {1} {2}, ALTER {1} SET STORAGE EXTERNAL", table, name,
                       type));
    values += ", " + value;
  }
  return fmt::format("INSERT INTO {} VALUES (1, 0{})", table, values);
}

TEST_CASE("a large value that an update did not change is kept") {
  if (!has_debezium())
    return;
  const auto [engine, schemas] = GENERATE(Catch::Generators::table<std::string, bool>(
      {{"postgresql", true}, {"postgresql", false}, {"mysql", true}}));
  CAPTURE(engine, schemas);
  std::vector<large_column> columns = marked;
  if (schemas)
    columns.insert(columns.end(), encoded.begin(), encoded.end());
  database source{"postgresql"};
  const std::string insertion = create_large(source, "large", columns);
  const debezium feed{source, {.schemas = schemas}};
  source.run("INSERT INTO large (id) VALUES (3)");
  crossing job{source, engine};
  job.create();
  job.follow(feed);
  CHECK_THAT(job.log(), !mentions("REPLICA IDENTITY"));

  lines changes{insertion, "UPDATE large SET n = 1"};
  // A new key comes as a delete and an insert, whose values must then be read from the source.
  if (engine == "postgresql" && schemas)
    changes.emplace_back("UPDATE large SET id = 2 WHERE id = 1");
  for (const std::string& change : changes) {
    CAPTURE(change);
    source.run(change);
    job.catch_up();
    CHECK(eventually([&] { return job.held().empty(); }));
    CHECK(job.differences() == nothing);
  }
  if (engine == "postgresql")
    check_alike_in_postgresql(source, job.target, "large", "md5(large::text)");
}

TEST_CASE("the large arrays that Debezium wipes are those that a run warns of") {
  if (!has_debezium())
    return;
  database source{"postgresql"};
  const lines insertions{create_large(source, "keyed", unmarked),
                         create_large(source, "whole", unmarked)};
  source.run("ALTER TABLE whole REPLICA IDENTITY FULL");
  const debezium feed{source};
  crossing job{source, "postgresql"};
  job.create();
  job.follow(feed);
  for (const std::string& insertion : insertions)
    source.run(insertion);
  job.catch_up();
  CHECK(job.differences() == nothing);

  source.run("UPDATE keyed SET n = 1");
  source.run("UPDATE whole SET n = 1");
  job.catch_up();
  lines names;
  for (const large_column& each : unmarked)
    names.push_back(each.name);
  CHECK(job.differences() == lines{fmt::format("keyed 1 different {}", fmt::join(names, " "))});
  CHECK_THAT(job.log(), mentions(fmt::format("in {} of old:{}.keyed", fmt::join(names, ", "),
                                             source.name())) &&
                            !mentions(".whole"));
}

} // namespace
} // namespace penstock::test
