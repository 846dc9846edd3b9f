#include "tests/engines/crossing.hpp"
#include "tests/support/catch.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>

namespace penstock::test {
namespace {

/// By the server's own comparison, so that it rests on nothing of Penstock's.
void check_alike_in_mysql(database& first, database& last) {
  for (const char* table : {"names", "keyed"}) {
    lines sent = first.run(std::string{"SELECT * FROM "} + table);
    lines got = last.run(std::string{"SELECT * FROM "} + table);
    std::ranges::sort(sent);
    std::ranges::sort(got);
    CHECK(got == sent);
  }
  const std::string ids = "SELECT id FROM kinds ORDER BY id";
  CHECK(last.run(ids) == first.run(ids));
  for (const std::string& shape : first.run(fmt::format(
           "SELECT REPLACE(CASE WHEN character_set_name IS NOT NULL "
           "THEN 'CAST(CONVERT(@.# USING utf8mb4) AS BINARY)' "
           "WHEN data_type RLIKE 'binary|blob|point|geometry' THEN 'CAST(@.# AS BINARY)' "
           "ELSE '@.#' END, '#', CONCAT('`', column_name, '`')) FROM information_schema.columns "
           "WHERE table_schema = '{}' AND table_name = 'kinds'",
           first.name()))) {
    CAPTURE(shape);
    CHECK(first.run(
              fmt::format("SELECT id FROM kinds a JOIN {}.kinds b USING (id) WHERE NOT ({} <=> {})",
                          last.name(), absl::StrReplaceAll(shape, {{"@", "a"}}),
                          absl::StrReplaceAll(shape, {{"@", "b"}}))) == nothing);
  }
}

/// Every value is inserted, written by an update, and deleted. So is every kind of key.
void change_mysql_rows(database& source) {
  const lines columns = columns_of(source, "kinds");
  lines mirrored;
  for (const std::string& name : columns)
    mirrored.push_back(fmt::format("a.{0} = b.{0}", name));
  for (const int step : {10, 20})
    source.run(
        fmt::format("INSERT INTO kinds (id, {0}) SELECT id + {1}, {0} FROM kinds WHERE id < 9",
                    fmt::join(columns, ", "), step));
  source.run(fmt::format("UPDATE kinds a JOIN kinds b ON b.id = 16 - a.id AND b.id < 9 SET {}",
                         fmt::join(mirrored, ", ")));
  source.run("DELETE FROM kinds WHERE id < 9");
  source.run("UPDATE names SET name = UPPER(name) WHERE n < 6");
  source.run("DELETE FROM names WHERE n > 11");
  source.run("UPDATE keyed SET n = n + 10");
  source.run("UPDATE keyed SET choice = 'a' WHERE n = 11");
  source.run("DELETE FROM keyed WHERE n = 13");
}

TEST_CASE("every MySQL type goes to PostgreSQL and back, by copy and through Debezium") {
  if (!has_debezium())
    return;
  const bool schemas = GENERATE(true, false);
  CAPTURE(schemas);
  database first{"mysql"};
  load(first, "mysql_types.sql");
  if (!schemas) // The year 0000 comes as 1900, and nothing then tells that the number is a year.
    first.run("UPDATE kinds SET yr = 2000 WHERE yr = 0");
  const debezium from_mysql{first, {.schemas = schemas}};
  crossing there{first, "postgresql"};
  there.create();
  there.follow(from_mysql);

  const debezium from_postgresql{there.target, {.schemas = schemas}};
  crossing back{there.target, "mysql"};
  back.create();
  back.follow(from_postgresql);
  check_alike_in_mysql(first, back.target);

  change_mysql_rows(first);
  for (crossing* job : {&there, &back}) {
    job->catch_up();
    CHECK(job->held() == nothing);
    CHECK(job->differences() == nothing);
  }
  check_alike_in_mysql(first, back.target);
  CHECK(
      there.target.run("SELECT u64, bit9, f32, encode(padded, 'hex'), choice, members, doc -> '', "
                       "t6, dt6, ts AT TIME ZONE 'UTC' FROM kinds WHERE id = 23") ==
      lines{"9223372036854775808|100000000|1e-45|00ff000000|1|y|0.1|12:00:00.5|"
            "2021-03-28 02:30:00.1|2021-10-31 01:30:00"});
}

TEST_CASE("defaults, comments and indexes go to PostgreSQL and back, and each loss is listed") {
  if (!has_engines())
    return;
  database first{"mysql"};
  load(first, "mysql_types.sql");
  crossing there{first, "postgresql"};
  const std::string losses = there.create();
  for (const char* loss :
       {"choice takes any text", "words minds letter case", "words cannot hold a NUL character",
        "day cannot hold a zero or impossible date", "t0 cannot hold a time below 00:00",
        "doc cannot hold \\u0000", "shape is bytes", "the ON UPDATE clause of touched is left out",
        "the formula of twice is left out", "index by_prose is left out",
        "index by_sum is left out", "index by_text is left out", "checks are left out"})
    CHECK_THAT(losses, mentions(loss));
  CHECK_THAT(losses, !mentions("the default of"));
  crossing back{there.target, "mysql"};
  back.create();

  // The middle and the end each make a row of their own defaults.
  first.run("DELETE FROM kinds WHERE id <> 4");
  for (crossing* job : {&there, &back})
    job->expect(0, "copy");
  for (crossing* job : {&there, &back}) {
    job->target.run("DELETE FROM kinds");
    job->target.run("INSERT INTO kinds (id) VALUES (4)");
    CHECK(job->target.run("SELECT COUNT(touched) FROM kinds") == lines{"1"});
  }
  for (database* each : {&first, &there.target, &back.target})
    each->run("UPDATE kinds SET touched = NULL");
  CHECK(there.differences() == nothing);
  check_alike_in_mysql(first, back.target);

  const std::string definition = back.target.run("SHOW CREATE TABLE kinds").at(0);
  for (const char* kept :
       {"AUTO_INCREMENT COMMENT 'it''s the kéy'", "COMMENT='all of them'",
        "UNIQUE KEY `kinds_pair` (`id`,`i32`)", "(`day` DESC,`t0`)", "(`words`("})
    CHECK_THAT(definition, mentions(kept));

  there.target.run("ALTER TABLE kinds ALTER price TYPE numeric(10,1), ALTER i8 SET DEFAULT 2");
  there.target.run("DROP INDEX kinds_by_day");
  const std::string report = there.expect(1, "schema diff").out;
  for (const char* found : {"column price: is numeric(10,1)", "column i8: is smallint DEFAULT 2",
                            "index (day, t0): is missing"})
    CHECK_THAT(report, mentions(found));
}

/// The least that each column of row 3 can change by, in PostgreSQL's words.
const std::vector<std::pair<std::string, std::string>> nudges{
    {"i8", "NULL"},
    {"u32", "u32 + 1"},
    {"i64", "i64 - 1"},
    {"u64", "u64 + 1"},
    {"bit1", "~bit1"},
    {"bit9", "bit9 >> 1"},
    {"bit64", "bit64 | 1::bit(64)"},
    {"price", "-price"},
    {"wide", "wide * 2"},
    {"whole", "whole * 10"},
    {"f32", "'2.8e-45'"},
    {"f64", "0"},
    {"fixed", "'a'"},
    {"words", "rtrim(words)"},
    {"latin", "lower(latin)"},
    {"tiny", "NULL"},
    {"prose", "NULL"},
    {"padded", R"('\x00ff000001')"},
    {"bytes", "''"},
    {"lump", R"(lump || '\x00')"},
    {"choice", "'2'"},
    {"members", "'y,z'"},
    {"doc", R"(doc || '{"": 0.1000000000001}')"},
    {"shape", "set_byte(shape, 0, 1)"},
    {"yr", "2000"},
    {"day", "day + 1"},
    {"t0", "t0 + '1 second'"},
    {"t6", "t6 + '1 microsecond'"},
    {"dt0", "dt0 - interval '1 second'"},
    {"dt3", "dt3 - interval '1 millisecond'"},
    {"dt6", "dt6 + '1 microsecond'"},
    {"ts", "ts + '1 hour'"}};

TEST_CASE("the least difference of each type is found and mended, in both directions") {
  if (!has_engines())
    return;
  constexpr std::size_t first_id = 100;
  database first{"mysql"};
  load(first, "mysql_types.sql");
  const lines columns = columns_of(first, "kinds");
  for (std::size_t at = 0; at < nudges.size(); ++at)
    first.run(fmt::format("INSERT INTO kinds (id, {0}) SELECT {1}, {0} FROM kinds WHERE id = 3",
                          fmt::join(columns, ", "), first_id + at));
  crossing there{first, "postgresql"};
  crossing back{there.target, "mysql"};
  for (crossing* job : {&there, &back}) {
    job->create();
    job->expect(0, "copy");
    CHECK(job->differences() == nothing);
  }

  lines planted{"keyed a  1000-01-01 00:00:00 1  different n", "names _ different n"};
  for (std::size_t at = 0; at < nudges.size(); ++at) {
    const auto& [name, nudged] = nudges[at];
    there.target.run(
        fmt::format("UPDATE kinds SET {} = {} WHERE id = {}", name, nudged, first_id + at));
    planted.push_back(fmt::format("kinds {} different {}", first_id + at, name));
  }
  there.target.run("UPDATE keyed SET n = 0 WHERE n = 3");
  there.target.run("UPDATE names SET n = 0 WHERE name = '_'");
  // The first database's collation takes each new key for the old one.
  there.target.run("UPDATE names SET name = translate(name, 'Bé', 'be')");
  const auto with_keys = [&](const std::string& of_old, const std::string& of_new) {
    lines all = planted;
    all.insert(all.end(), {"names B " + of_old, "names é " + of_old, "names b " + of_new,
                           "names e " + of_new});
    std::ranges::sort(all);
    return all;
  };
  CHECK(there.differences() == with_keys("missing", "extra"));
  CHECK(back.differences() == with_keys("extra", "missing"));

  // The differences pass to the last database, and are then mended from the front.
  back.expect(0, "repair", "--apply");
  there.expect(0, "repair", "--apply");
  CHECK(there.differences() == nothing);
  CHECK(back.differences() == with_keys("missing", "extra"));
  back.expect(0, "repair", "--apply");
  CHECK(back.differences() == nothing);
  check_alike_in_mysql(first, back.target);
}

} // namespace
} // namespace penstock::test
