#include "tests/rig/trial.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

const std::string note_table = "CREATE TABLE note (id INT PRIMARY KEY, body TEXT)";

TEST_CASE("an excluded table needs no key, and its rows and DDL are counted as filtered") {
  trial job{"sqlite", {note_table, "CREATE TABLE tmp_log (line TEXT)"}};
  job.rules = "[[tables]]\nfrom = \"shop.tmp_*\"\nexclude = true";
  job.send(0, insert("tmp_log", R"({"line":"a"})"));
  job.send(0, ddl("TRUNCATE tmp_log"));
  job.send(0, insert("note", R"({"id":"1","body":"a"})"));
  CHECK(job.run_to_end().out == "read 3 = written 1 + merged 0 + filtered 2 + held 0\n");
  CHECK(job.rows("tmp_log").empty());
}

TEST_CASE("an archive keeps rows that are deleted, moved or truncated") {
  trial job{"sqlite", {note_table}};
  job.rules = R"(operations = ["insert", "UPDATE"])";
  job.send(0, insert("note", R"({"id":"1","body":"a"},{"id":"2","body":"b"})"));
  job.send(0, erase("note", R"({"id":"1","body":"a"})"));
  job.send(0, update("note", R"({"id":"3","body":"b"})", R"({"id":"2"})"));
  job.send(0, ddl("TRUNCATE note"));
  CHECK(job.run_to_end().out == "read 5 = written 3 + merged 0 + filtered 2 + held 0\n");
  CHECK(job.rows("note") == lines{"1|a", "2|b", "3|b"});
}

TEST_CASE("a message past a limit is refused, until the limit is raised") {
  trial job{"sqlite", {note_table}};
  job.input += "\nmax_message_mb = 1";
  job.send(0, insert("note", R"({"id":"1","body":")" + std::string(1'100'000, 'x') + "\"}"));
  std::string wide = R"({"id":"2")";
  for (int column = 0; column < 4096; ++column)
    wide += ",\"c" + std::to_string(column) + "\":null";
  job.send(1, insert("note", wide + "}"));
  CHECK_THAT(job.run_to_end().err,
             mentions("larger than 1 MiB") && mentions("more than 4096 columns"));
  job.input += "0";
  CHECK(job.command("run", "--until-end --skip p1@0").status == 0);
  CHECK(job.target.run("SELECT id, LENGTH(body) FROM note") == lines{"1|1100000"});
}

} // namespace
} // namespace penstock::test
