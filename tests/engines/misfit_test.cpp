#include "tests/engines/crossing.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

namespace penstock::test {
namespace {

/// `expected` has the start of each entry.
void check_held(crossing& job, const lines& expected) {
  lines found = job.held();
  CAPTURE(found);
  REQUIRE(found.size() == expected.size());
  for (std::size_t at = 0; at < found.size(); ++at)
    CHECK(found[at].substr(0, expected[at].size()) == expected[at]);
}

TEST_CASE("what PostgreSQL cannot hold is held, unless the rule coerces it") {
  if (!has_engines())
    return;
  database source{"mysql"};
  source.run(
      "CREATE TABLE t (id INT PRIMARY KEY, day DATE, moment DATETIME, words TEXT, span TIME, "
      "doc JSON)");
  source.run("SET sql_mode = 'ALLOW_INVALID_DATES'");
  for (const char* cells :
       {"1, day = '0000-00-00'", "2, day = '2021-02-30'", "3, moment = '2020-00-01 01:02:03'",
        "4, words = x'610062'", "5, span = '-00:00:01'", R"(6, doc = '"\\u0000"')",
        "7, day = '2020-02-29', words = ''"})
    source.run(std::string{"INSERT INTO t SET id = "} + cells);

  crossing plain{source, "postgresql"};
  plain.create();
  plain.expect(1, "copy");
  check_held(plain,
             {"t 1: the value of day is not a day", "t 2: the value of day is not a day",
              "t 3: the value of moment is not a day", "t 4: the value of words has a NUL",
              "t 5: the value of span is not a time of day", "t 6: the value of doc has a NUL"});
  CHECK(plain.target.run("SELECT id FROM t") == lines{"7"});
  CHECK(plain.differences().size() == 6);

  source.run("DELETE FROM t WHERE id IN (5, 6)");
  const bool removes = GENERATE(true, false);
  crossing coercing{
      source, "postgresql",
      fmt::format("coerce = {{ zero_date = 'null', nul = '{}' }}", removes ? "remove" : "replace")};
  coercing.create();
  coercing.expect(0, "copy");
  CHECK(coercing.target.run("SELECT id, day, moment, words FROM t ORDER BY id") ==
        lines{"1|NULL|NULL|NULL", "2|NULL|NULL|NULL", "3|NULL|NULL|NULL",
              removes ? "4|NULL|NULL|ab" : "4|NULL|NULL|a\uFFFDb", "7|2020-02-29|NULL|"});
  CHECK(coercing.differences() == nothing);

  coercing.target.run("UPDATE t SET day = CASE id WHEN 1 THEN date '0001-01-01' END");
  coercing.target.run("UPDATE t SET words = 'a' WHERE id = 4");
  CHECK(coercing.differences() ==
        lines{"t 1 different day", "t 4 different words", "t 7 different day"});
  coercing.expect(0, "repair", "--apply");
  CHECK(coercing.differences() == nothing);
}

TEST_CASE("infinities reach PostgreSQL through Debezium, and MySQL only as NULL") {
  if (!has_debezium())
    return;
  const bool schemas = GENERATE(true, false);
  CAPTURE(schemas);
  database source{"postgresql"};
  source.run("CREATE TABLE t (id int PRIMARY KEY, day date, moment timestamp, brief timestamp(3), "
             "instant timestamptz, amount numeric, f32 real, f64 float8)");
  const debezium feed{source, {.schemas = schemas}};
  crossing same{source, "postgresql"};
  crossing plain{source, "mysql"};
  crossing coercing{source, "mysql", "coerce = { infinity = 'null', fraction = 'truncate' }"};
  for (crossing* job : {&same, &plain, &coercing}) {
    job->create();
    job->follow(feed);
  }

  for (const auto& [id, name] : {std::pair{1, "infinity"}, {2, "-infinity"}})
    source.run(fmt::format("INSERT INTO t VALUES ({0}, {1}, {1}, {1}, {1}, {1}, {1}, {1})", id,
                           fmt::format("'{}'", name)));
  source.run("INSERT INTO t (id, amount, f32, f64) VALUES (3, 'NaN', 'NaN', 'NaN'), "
             "(4, NULL, NULL, 'NaN'), (5, 1 + 19e-31, 1, 1)");
  for (crossing* job : {&same, &plain, &coercing})
    job->catch_up();

  CHECK(same.rows("t") == source.run("SELECT * FROM t ORDER BY 1"));
  CHECK(same.differences() == nothing);
  check_held(plain,
             {"t 1: the value of day ", "t 2: the value of day ", "t 3: the value of amount ",
              "t 4: the value of f64 ", "t 5: the value of amount has more digits after"});
  lines expected;
  for (const int id : {1, 2, 3, 4})
    expected.push_back(fmt::format("{}|NULL|NULL|NULL|NULL|NULL|NULL|NULL", id));
  expected.push_back(fmt::format("5|NULL|NULL|NULL|NULL|1.{:030}|1|1", 1));
  CHECK(coercing.rows("t") == expected);
  CHECK(coercing.differences() == nothing);

  same.target.run("UPDATE t SET day = '-infinity', f64 = 'NaN' WHERE id = 1");
  CHECK(same.differences() == lines{"t 1 different day f64"});
}

TEST_CASE("numbers beyond MySQL's are held, and never rounded") {
  if (!has_engines())
    return;
  database source{"postgresql"};
  source.run(
      "CREATE TABLE t (id int PRIMARY KEY, amount numeric, hundreds numeric(3,-2), tree jsonb,"
      " day date)");
  source.run("INSERT INTO t VALUES (1, 1e35, NULL, NULL, NULL), "
             "(2, NULL, NULL, '[0.12345678901234567890123]', NULL), "
             "(3, NULL, NULL, NULL, '0001-01-01 BC'), (4, 1e34, 99900, '[1e20]', NULL)");
  crossing job{source, "mysql"};
  job.create();
  job.expect(1, "copy");
  check_held(job, {"t 1: Out of range value for column 'amount'",
                   "t 2: the value of tree has a number", "t 3: the value of day is not a date"});
  CHECK(job.differences() == lines{"t 1 missing", "t 2 missing", "t 3 missing"});
}

TEST_CASE("the items of an array are not rounded either") {
  if (!has_engines())
    return;
  database source{"postgresql"};
  source.run("CREATE TABLE t (id int PRIMARY KEY, prices numeric[], moments timestamp[])");
  source.run("INSERT INTO t VALUES (1, '{1, 1.005}', NULL), (2, NULL, '{2020-01-02 03:04:05.5}'), "
             "(3, '{1.500, NULL}', '{2020-01-02 03:04:05}')");
  crossing job{source, "postgresql"};
  job.target.run(
      "CREATE TABLE t (id int PRIMARY KEY, prices numeric(5,2)[], moments timestamp(0)[])");
  job.expect(1, "copy");
  check_held(job,
             {"t 1: the value of prices has an item", "t 2: the value of moments has an item"});
  CHECK(job.differences() == lines{"t 1 missing", "t 2 missing"});
}

TEST_CASE("nothing is cut or respelled on its way into PostgreSQL's rarer types") {
  if (!has_engines())
    return;
  database source{"postgresql"};
  source.run("CREATE TABLE t (id int PRIMARY KEY, span interval, clock timetz, label text, "
             "letter text, moment timestamp, numbers int[], trees jsonb[])");
  for (const char* cells :
       {"span) VALUES (1, '1.5 seconds'", "clock) VALUES (2, '01:00:00.5+08'",
        "label) VALUES (3, repeat('é', 32)", "letter) VALUES (4, 'ab'",
        "moment) VALUES (5, '0001-01-01 12:00:00.5 BC'", "numbers) VALUES (6, '[0:1]={1,2}'",
        R"(span, letter, trees) VALUES (7, '1 day', 'a', '{"[1, 2]", "[3, 4]", "null", NULL}')"})
    source.run(fmt::format("INSERT INTO t (id, {})", cells));
  crossing job{source, "postgresql", "coerce = { fraction = 'truncate' }"};
  job.target.run(
      "CREATE TABLE t (id int PRIMARY KEY, span interval(0), clock timetz(0), label name,"
      R"( letter "char", moment timestamp(0), numbers int[], trees jsonb[]))");
  job.expect(1, "copy");
  check_held(job, {"t 1: the value of span ", "t 2: the value of clock ",
                   "t 3: the value of label ", "t 4: the value of letter ",
                   "t 5: the value of moment ", "t 6: the value of numbers "});
  CHECK(job.rows("t") == source.run("SELECT * FROM t WHERE id = 7"));
  CHECK(job.differences().size() == 6);
}

} // namespace
} // namespace penstock::test
