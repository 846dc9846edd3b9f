// General logs, slow logs and exports.
#include "replay/traffic.hpp"
#include "tests/fuzz/replay_checks.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/surroundings.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <random>

namespace penstock::test {
namespace {

using lines = std::vector<std::string>;

struct reading {
  explicit reading(const traffic_terms& terms) {
    traffic logs{terms};
    log_clock clock;
    while (const logged_statement* each = logs.next())
      statements.push_back(fmt::format(
          "{}|{}{}|{}|{}", each->time_us ? clock.spell(*each->time_us).substr(14, 8) : "",
          each->shard, each->session, each->database, each->sql));
    counts = logs.counts();
    warnings = logs.warnings();
  }

  /// Each as `minutes:seconds|shard and session|database|sql`.
  lines statements;
  log_counts counts;
  std::vector<diagnostic> warnings;
};

reading read_text(const std::string& text, std::optional<column_map> columns = {}) {
  scratch_folder folder;
  return reading{{{{"", folder.write("log", text)}}, std::move(columns)}};
}

std::string entry(int second, int thread, const std::string& rest) {
  return fmt::format("2026-04-02T09:00:{:02}.250000Z\t{:5} {}\n", second, thread, rest);
}

TEST_CASE("a general log gives each session's statements, with their databases") {
  const reading found =
      read_text("the rest of an earlier statement'\n" + entry(0, 7, "Query\tCOMMIT") +
                "mysqld, Version: 8.4.2 (Source). started with:\nTcp port: 3306  Unix socket: "
                "s\nTime                 Id Command    Argument\n" +
                entry(1, 8, "Connect\tapp@10.0.0.1 on shop using TCP/IP") +
                entry(2, 8, "Query\tSELECT 'a\r\n\n\t\t    9 Query\tnot an entry'") +
                entry(3, 7, "Init DB\tbilling") + entry(4, 8, "Query\tuse `o t`") +
                entry(5, 8, "Prepare\tSELECT\n?") + entry(5, 8, "Execute\tSELECT\n1") +
                entry(6, 7, "Query\tEXECUTE s USING @a") + entry(6, 7, "Execute\tSELECT 2") +
                entry(7, 8, "Quit\t") + entry(8, 8, "Connect\tapp@10.0.0.1 on  using SSL/TLS") +
                entry(9, 8, "Query\tSELECT 3"));
  CHECK(found.statements == lines{"00:00.25|s7||COMMIT",
                                  "00:02.25|s8|shop|SELECT 'a\r\n\n\t\t    9 Query\tnot an entry'",
                                  "00:04.25|s8|shop|use `o t`", "00:05.25|s8|o t|SELECT\n1",
                                  "00:06.25|s7|billing|SELECT 2", "00:09.25|s8.1||SELECT 3"});
  CHECK(found.counts.commands == 6);
  CHECK(found.counts.lines_not_understood == 1);
  CHECK_THAT(found.warnings.at(0).where, mentions("log:1"));
}

TEST_CASE("MariaDB's general log tells the time only when it has changed") {
  CHECK(read_text("\t\t     5 Query\tDO 0\r\n260402  9:00:01\t     5 Init DB\tshop\r\n\t\t     5 "
                  "Query\tDO 1\r\n")
            .statements == lines{"|s5||DO 0", "00:01.00|s5|shop|DO 1"});
}

TEST_CASE("a slow log gives the time at which each statement began") {
  const reading mysql = read_text(R"(# Time: 2026-04-02T17:00:10.500000+08:00
# User@Host: app[app] @  [10.0.0.1]  Id:     8
# Query_time: 2.250000  Lock_time: 0.000002 Rows_sent: 1  Rows_examined: 1
use shop;
SET timestamp=1775120408;
SELECT 1
# a comment of its own
FROM t;
# Time: 2026-04-02T09:00:11.000000Z
# User@Host: app[app] @  [10.0.0.1]  Id:     9
# Query_time: 0.000000  Lock_time: 0.000000 Rows_sent: 0  Rows_examined: 0
SET timestamp=1775120411;
# administrator command: Quit;
# Time: 2026-04-02T09:00:12.000000Z
# User@Host: app[app] @  [10.0.0.1]  Id:    10
# Query_time: 0.000000  Lock_time: 0.000000 Rows_sent: 0  Rows_examined: 0
SET insert_id=4,timestamp=1775120412;
SET timestamp=5;
)");
  CHECK(mysql.statements == lines{"00:08.25|s8|shop|SELECT 1\n# a comment of its own\nFROM t",
                                  "00:12.00|s10|shop|SET timestamp=5"});
  CHECK(mysql.counts.commands == 1);
  CHECK(read_text(R"(# Time: 260402  9:00:10
# User@Host: app[app] @  [10.0.0.1]
# Thread_id: 5  Schema: shop  QC_hit: No
# Query_time: 3.000000  Lock_time: 0.000000  Rows_sent: 1  Rows_examined: 0
SET timestamp=1775120407;
DO 1;
# User@Host: app[app] @  [10.0.0.1]
# Thread_id: 6  Schema:   QC_hit: No
# Query_time: 0.000000  Lock_time: 0.000000  Rows_sent: 1  Rows_examined: 0
DO 2;
)")
            .statements == lines{"00:07.00|s5|shop|DO 1", "00:10.00|s6||DO 2"});
}

TEST_CASE("rotated and gzipped files join up in any order, and shards merge by time") {
  scratch_folder folder;
  const std::string packed = folder.path() / "east.log.1.gz";
  gzFile file = gzopen(packed.c_str(), "wb");
  gzputs(file, (entry(0, 1, "Connect\ta@h on shop using TCP/IP") + entry(3, 1, "Query\tDO 1") +
                entry(2, 1, "Query\tDO 2"))
                   .c_str());
  gzclose(file);
  const auto later = folder.write("east.log", entry(6, 1, "Query\tDO 3"));
  const auto west =
      folder.write("west.log", entry(0, 1, "Query\tDO 4") + entry(5, 1, "Query\tDO 5"));
  const reading found{{{{"east", later}, {"west", west}, {"east", packed}}}};
  CHECK(found.statements == lines{"00:00.25|wests1||DO 4", "00:03.25|easts1|shop|DO 1",
                                  "00:02.25|easts1|shop|DO 2", "00:05.25|wests1||DO 5",
                                  "00:06.25|easts1|shop|DO 3"});
  CHECK(found.warnings.empty());
  CHECK_THAT(reading({{{"", west}, {"", packed}}}).warnings.at(0).fix, mentions("SHARD=FILE"));

  std::filesystem::resize_file(packed, std::filesystem::file_size(packed) - 12);
  CHECK_THROWS_WITH(reading({{{"", packed}}}), mentions("cut short"));
}

TEST_CASE("an export is read by its headings") {
  const column_map audit{"QUERY_SQL", "REQUEST_TIME", "SID", "DB_NAME"};
  const std::string head = "SQL audit\n\nsid;request_time;db_name;query_sql\n";
  CHECK(read_text(head + "3221487626;1775120401500000;shop;\"SELECT "
                         "';',\n\"\"x\"\"\"\n7;2026-04-02 09:00:00;;DO 1\n7;1775120402;;\n",
                  audit)
            .statements ==
        lines{"00:01.50|s3221487626|shop|SELECT ';',\n\"x\"", "00:00.00|s7||DO 1"});
  CHECK_THROWS_WITH(read_text(head + "7;1775120402;;DO 1\n7;1775120401;;DO 2\n", audit),
                    mentions("log:5") && mentions("ORDER BY"));
  CHECK_THROWS_WITH(read_text(head + "7;1.77512E+15;;DO 1\n", audit), mentions("respelled"));
  CHECK_THROWS_WITH(read_text(head + "7;1775120402;;DO 1;DO 2\n", audit), mentions("more cells"));
  CHECK(read_text("q\n\"-- why\nUSE b\"\nDO 1\n", column_map{"q"}).statements.at(1) == "|s|b|DO 1");
  CHECK_THROWS_WITH(read_text("query_sql\nDO 1\n", audit), mentions("REQUEST_TIME"));
}

TEST_CASE("mangled logs and statements keep what the fuzzer checks", "[property]") {
  std::mt19937 random{first_seed()};
  const auto below = [&](std::size_t limit) { return random() % limit; };
  lines seeds;
  for (const char* name : {"log/general", "log/slow", "sql/query", "sql/write", "sql/alter"})
    seeds.push_back(
        read_file(std::filesystem::path{PENSTOCK_TESTS_DIR} / "fuzz/replay_seeds" / name));
  std::size_t statements = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = seeds[below(seeds.size())];
    for (std::size_t edits = below(8); edits > 0; --edits) {
      const std::string& other = seeds[below(seeds.size())];
      text.replace(below(text.size() + 1), below(12), other.substr(below(other.size()), below(12)));
    }
    statements += check_log(text);
    check_sql(text);
  }
  CHECK(statements > 1000);
}

} // namespace
} // namespace penstock::test
