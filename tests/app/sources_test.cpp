#include "tests/rig/sourced_trial.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/topic.hpp"

#include <fmt/core.h>

namespace penstock::test {
namespace {

const std::string crates = "CREATE TABLE crate (id INT PRIMARY KEY, qty INT)";
const std::string first_move = update("crate", R"({"id":"41","qty":"7"})", R"({"id":"40"})");
const std::string second_move = update("crate", R"({"id":"42","qty":"7"})", R"({"id":"41"})");

TEST_CASE("K2: key moves that overtake each other leave no ghost, or stay listed until they can") {
  sourced_trial job{GENERATE(from_range(engines())), crates};
  job.target.run("INSERT INTO crate VALUES (40, 7)");
  job.source.run("INSERT INTO crate VALUES (42, 7)");
  job.publish(1, second_move);
  CHECK(job.run_to_end().status == 1);
  job.publish(0, first_move);
  CHECK(job.run_to_end().status == 1);
  CHECK(job.rows("crate") == lines{"41|7", "42|7"});
  CHECK_THAT(job.command("held list").out, mentions("recheck:") &&
                                               mentions(R"({"id":"40","qty":"7"})") &&
                                               mentions(R"({"id":"41"})"));

  job.list_source();
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("crate") == lines{"42|7"});
}

TEST_CASE("on Kafka a recheck waits for a message that is published after the run's end") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  sourced_trial job{"sqlite", crates};
  topic stream{*brokers, 2};
  job.input = fmt::format("brokers = \"{}\"\ntopics = [\"{}\"]", *brokers, stream.name());
  job.list_source();
  job.target.run("INSERT INTO crate VALUES (40, 7)");
  job.source.run("INSERT INTO crate VALUES (42, 7)");
  stream.send(1, job.from_source(second_move));
  stream.flush();

  const auto running = job.start("run", "--until-end");
  REQUIRE(eventually([&] { return job.checkpointed() == 1; }));
  stream.send(0, job.from_source(first_move));
  stream.flush();
  CHECK(running->finish().status == 0);
  CHECK(job.checkpointed() == 2);
  CHECK(job.rows("crate") == lines{"42|7"});
}

TEST_CASE("a business key needs a source, which restores a row that a late delete took") {
  sourced_trial job{GENERATE(from_range(engines())),
                    "CREATE TABLE deal (id INT PRIMARY KEY, no VARCHAR(8) NOT NULL UNIQUE)"};
  job.rules = R"(key = ["no"])";
  CHECK_THAT(job.command("check").err, mentions("add [sources]"));
  job.list_source();
  job.source.run("INSERT INTO deal VALUES (2, 'A')");
  const auto running = job.start();
  job.publish(1, insert("deal", R"({"id":"2","no":"A"})"));
  REQUIRE(eventually([&] { return job.checkpointed() == 1; }));
  job.publish(0, insert("deal", R"({"id":"1","no":"A"})"));
  job.publish(0, erase("deal", R"({"id":"1","no":"A"})"));
  REQUIRE(eventually([&] { return job.checkpointed() == 3 && job.command("status").status == 0; }));
  CHECK(job.rows("deal") == lines{"2|A"});

  job.source.run("DROP TABLE deal");
  CHECK_THAT(job.command("check").err, mentions("no source has a table that goes to"));
}

TEST_CASE("under a business key, a change of the source's own key is rechecked") {
  sourced_trial job{"sqlite",
                    "CREATE TABLE deal (id INT PRIMARY KEY, no TEXT NOT NULL UNIQUE, q INT)"};
  job.rules = R"(key = ["no"])";
  job.list_source();
  job.source.run("INSERT INTO deal VALUES (2, 'A', 6)");
  job.publish(0, update("deal", R"({"id":"2","no":"A","q":"6"})", R"({"id":"1","q":"5"})"));
  job.publish(1, update("deal", R"({"id":"1","no":"A","q":"5"})", R"({"q":"4"})"));
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("deal") == lines{"2|A|6"});
}

TEST_CASE("an archive's row that the source can no longer give stays listed") {
  sourced_trial job{"sqlite", crates};
  job.format = "ticdc";
  job.rules = R"(operations = ["insert", "update"])";
  job.list_source();
  job.target.run("INSERT INTO crate VALUES (1, 0)");
  job.publish(0, canal("UPDATE", "crate", R"({"id":"1"})",
                       R"("_tidb":{"onlyHandleKey":true},"old":[{"id":"1"}],)"));
  CHECK(job.run_to_end().status == 1);
  CHECK_THAT(job.command("held list").out, mentions("the source no longer has the row"));
}

TEST_CASE("a moved row keeps, in its recheck, the values that a partial image leaves behind") {
  sourced_trial job{"sqlite", crates};
  job.publish(0, insert("crate", R"({"id":"1","qty":"77"})"));
  if (GENERATE(true, false))
    job.run_to_end();
  job.publish(0, update("crate", R"({"id":"2"})", R"({"id":"1"})"));
  CHECK(job.run_to_end().status == 1);
  CHECK_THAT(job.command("held list").out,
             mentions(R"({"id":"1","qty":"77"})") && mentions("incomplete:"));
}

TEST_CASE("a row of which only the key or a part is sent is fetched from the source") {
  sourced_trial job{GENERATE(from_range(engines())), crates};
  job.format = "ticdc";
  job.target.run("INSERT INTO crate VALUES (1, 0)");
  job.source.run("INSERT INTO crate VALUES (1, 5), (2, 6)");
  const std::string key_only = R"("_tidb":{"commitTs":1,"onlyHandleKey":true},)";
  job.publish(0, canal("UPDATE", "crate", R"({"id":"1"})", key_only + R"("old":[{"id":"1"}],)"));
  job.publish(0, canal("INSERT", "crate", R"({"id":"2"})", key_only));
  CHECK(job.run_to_end().status == 1);
  job.list_source();
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("crate") == lines{"1|5", "2|6"});
}

TEST_CASE("a large value that OMS may have blanked needs a rule, and is not wiped") {
  sourced_trial job{GENERATE(from_range(engines())),
                    "CREATE TABLE doc (id INT PRIMARY KEY, rev INT, body TEXT)"};
  job.format = "oms";
  job.list_source();
  job.target.run("INSERT INTO doc VALUES (1, 1, 'long'), (2, 1, 'short')");
  job.source.run("INSERT INTO doc VALUES (1, 2, 'newer'), (2, 2, '')");
  job.publish(0, update("doc", R"({"id":2,"rev":2,"body":""})", R"({"rev":1,"body":"short"})"));
  job.publish(0, update("doc", R"({"id":1,"rev":2,"body":""})", R"({"rev":1})"));
  const ending refused = job.run_to_end();
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, mentions("doc.body as empty") && mentions("`empty_lobs`"));

  const auto [rule, status, first] =
      GENERATE(Catch::Generators::table<std::string, int, std::string>(
          {{R"("keep")", 0, "1|2|long"},
           {R"({ BODY = "reread" })", 0, "1|2|newer"},
           {R"("stop")", 3, "1|1|long"},
           {R"("write")", 0, "1|2|"}}));
  job.rules = "empty_lobs = " + rule;
  CHECK(job.run_to_end().status == status);
  CHECK(job.rows("doc") == lines{first, "2|2|"});
}

} // namespace
} // namespace penstock::test
