#include "tests/rig/kafka_trial.hpp"
#include "tests/rig/messages.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <csignal>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;

/// 2020-01-01T00:00:00Z.
constexpr std::chrono::milliseconds new_year = 1'577'836'800s;
const std::map<std::string, std::string> for_ever{{"retention.ms", "-1"}};

/// Seats 0, 1 and 2, at as many hours into the year.
void send_hourly(kafka_trial& job) {
  for (int id = 0; id < 3; ++id) {
    job.stream.set_time(new_year + std::chrono::hours{id});
    job.seat(0, id, id);
  }
  job.stream.set_time({});
}

TEST_CASE("`start` decides where the first run begins, and no later one") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite", for_ever};
  const auto [start, skipped] =
      GENERATE(Catch::Generators::table<std::string, int>({{"'earliest'", 0},
                                                           {"'Latest'", 3},
                                                           {"2020-01-01T02:30:00+02:00", 1},
                                                           {"'2020-01-01 02:00 UTC'", 2},
                                                           {"{{ '{}:0' = 1 }}", 1}}));
  CAPTURE(start);
  job.configure("", "start = " + fmt::format(fmt::runtime(start), job.stream.name()));
  send_hourly(job);
  const std::string counts = fmt::format("read {} =", 3 - skipped);
  CHECK_THAT(job.command("run", "--dry-run").out, mentions(counts));
  const ending first = job.run_to_end();
  CHECK_THAT(first.out, mentions(counts));
  CHECK((first.err.find("`start` passes over") != std::string::npos) == (skipped > 0));
  job.seat(1, 3, 3);
  CHECK(job.run_to_end().status == 0);
  const lines all{"0|0", "1|1", "2|2", "3|3"};
  CHECK(job.rows("seat") == lines{all.begin() + skipped, all.end()});
}

TEST_CASE("a rewind previews, and with --apply has a running node repair the damage") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, GENERATE(from_range(engines())), for_ever};
  send_hourly(job);
  const auto running = job.start();
  REQUIRE(job.reaches(3));
  const auto rewind = [&](const std::string& where, const lines& expected) {
    CAPTURE(where);
    job.target.run("UPDATE seat SET place = id + 10");
    job.target.run("DELETE FROM seat WHERE id = 2");
    CHECK_THAT(job.command("rewind", where).out, mentions("add --apply"));
    CHECK(job.checkpointed() == 3);
    REQUIRE(job.command("rewind", where + " --apply").status == 0);
    REQUIRE(job.reaches(3));
    CHECK(job.rows("seat") == expected);
  };
  rewind("--to-offset " + job.stream.name() + ":0@2", {"0|10", "1|11", "2|2"});
  rewind("--to-time 2020-01-01T00:30:00Z", {"0|10", "1|1", "2|2"});
  rewind("--to-earliest", {"0|0", "1|1", "2|2"});
  CHECK_FALSE(running->has_ended());
}

TEST_CASE("a rewind that is unclear changes nothing, and one that skips says so") {
  trial job{"sqlite", {"CREATE TABLE pay (id INT PRIMARY KEY)"}};
  job.send(0, insert("pay", R"({"id":"1"})"));
  CHECK_THAT(job.command("rewind", "--to-earliest --apply").err, mentions("has never run"));
  REQUIRE(job.run_to_end().status == 0);
  for (const auto& [options, complaint] :
       std::map<std::string, std::string>{{"", "Exactly 1 option"},
                                          {"--to-earliest --to-latest", "Exactly 1 option"},
                                          {"--to-time 2020-01-01T00:00:00", "with a zone"},
                                          {"--to-time 2020-01-01T00:00:00Z", "have no time"},
                                          {"--to-time 2999-01-01T00:00:00Z", "in the future"},
                                          {"--to-offset p0@2", "give one from 0 to 1"},
                                          {"--to-offset p9@0", "no partition p9"},
                                          {"--to-offset p0@x", "has no offset"},
                                          {"--to-offset p0@0 --to-offset 0", "twice"},
                                          {"--to-earliest --topic p9", "names no topic"},
                                          {"--to-earliest --target old", "names no target"}}) {
    const ending refused = job.command("rewind", options + " --apply");
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, mentions(complaint));
  }
  CHECK(job.checkpointed() == 1);
  job.send(0, insert("pay", R"({"id":"2"})"));
  const ending forwards = job.command("rewind", "--to-latest --json");
  CHECK_THAT(forwards.err, mentions("passes over 1 offset"));
  CHECK_THAT(forwards.out, mentions(R"("from":1,"to":2,"replays":0,"skips":1)"));
}

TEST_CASE("expired offsets stop the whole job, until a rewind") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  job.seat(0, 1, 1);
  REQUIRE(job.run_to_end().status == 0);
  const int partition = GENERATE(0, 1, 4); // One that was read, one that was empty, and a new one.
  job.stream.grow_to(5);
  job.seat(partition, 2, 2);
  job.seat(partition, 3, 3);
  job.stream.expire_before(partition, partition == 0 ? 2 : 1);
  for (const char* command : {"check", "status"})
    CHECK_THAT(job.command(command).err, mentions("messages have expired"));
  const ending stopped = job.command("run");
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, mentions("has expired") && mentions("penstock rewind"));
  CHECK(job.rows("seat") == lines{"1|1"});
  REQUIRE(job.command("rewind", "--to-earliest --apply").status == 0);
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("seat") == lines{"1|1", "3|3"});
}

TEST_CASE("it is no gap when just the messages that were read have expired") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  job.seat(0, 1, 1);
  REQUIRE(job.run_to_end().status == 0);
  job.seat(0, 2, 2);
  job.stream.expire_before(0, 1);
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("seat") == lines{"1|1", "2|2"});
}

TEST_CASE("a topic that was made anew stops the job, however far it has grown") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  const std::string meanwhile = GENERATE("stopped", "running", "frozen");
  const int grown = meanwhile == "stopped" ? GENERATE(1, 2, 5) : 5;
  CAPTURE(meanwhile, grown);
  job.seat(0, 1, 1);
  job.seat(0, 2, 2);
  auto node = job.start();
  REQUIRE(job.reaches(2));
  if (meanwhile != "running")
    node->signal(meanwhile == "frozen" ? SIGSTOP : SIGTERM);
  if (meanwhile == "frozen")
    REQUIRE(eventually([&] { return job.status()["state"] == "blocked"; }));
  job.stream.recreate(kafka_trial::partitions);
  for (int id = 10; id < 10 + grown; ++id)
    job.stream.send(0, insert("seat", fmt::format(R"({{"id":"{0}","place":"{0}"}})", id)));
  job.stream.flush();
  node->signal(SIGCONT);
  if (meanwhile == "stopped") {
    node->finish();
    node = job.start();
  }
  const ending stopped = node->finish();
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, mentions("made anew") && mentions("rewind --to-earliest"));
  CHECK(job.rows("seat") == lines{"1|1", "2|2"});
  REQUIRE(job.command("rewind", "--to-earliest --apply").status == 0);
  CHECK(job.run_to_end().status == 0);
  CHECK(std::ssize(job.rows("seat")) == 2 + grown);
}

TEST_CASE("check warns when unread messages are close to expiry") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite", {{"retention.ms", std::to_string(100h / 1ms)}}};
  REQUIRE(job.run_to_end().status == 0);
  const auto now = std::chrono::duration_cast<std::chrono::milliseconds>(
      std::chrono::system_clock::now().time_since_epoch());
  job.stream.set_time(now - 50h);
  job.seat(0, 1, 1);
  CHECK(job.command("check").err.empty());
  job.stream.set_time(now - 90h);
  job.seat(1, 2, 2);
  const ending warned = job.command("check");
  CHECK(warned.status == 0);
  CHECK_THAT(warned.err, mentions(":1 are in the last quarter of their retention"));
  REQUIRE(job.run_to_end().status == 0);
  CHECK(job.command("check").err.empty());
}

TEST_CASE("rules that do more than those of the checkpoints need a rewind") {
  trial job{GENERATE(from_range(engines())),
            {"CREATE TABLE pay (id INT PRIMARY KEY)", "CREATE TABLE fee (id INT PRIMARY KEY)"}};
  job.from = "shop.pay";
  job.send(0, insert("pay", R"({"id":"1"})"));
  job.send(0, insert("fee", R"({"id":"1"})"));
  const auto old_node = job.start();
  REQUIRE(eventually([&] { return job.checkpointed() == 2; }));
  job.from = "shop.*";
  for (const char* command : {"check", "run"}) {
    const ending refused = job.command(command);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, mentions("routing has changed") && mentions("rewind --to-earliest"));
  }
  const bool replays = GENERATE(true, false);
  CHECK_THAT(
      job.command("rewind", replays ? "--to-earliest --apply" : "--keep-offsets --apply").err,
      mentions("accepts the changed routing"));
  CHECK(old_node->finish().status == 3);
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("fee").size() == (replays ? 1 : 0));
  job.from = "shop.pay";
  const ending narrowed = job.run_to_end();
  CHECK(narrowed.status == 0);
  CHECK_THAT(narrowed.err, mentions("leave out"));
}

TEST_CASE("a node with the old rules does not take part in a replay under the new") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  job.rules = "operations = ['update']";
  job.seat(0, 1, 1);
  const auto old_node = job.start();
  REQUIRE(job.reaches(1));
  job.rules = "";
  REQUIRE(job.command("rewind", "--to-earliest --apply").status == 0);
  const ending stopped = old_node->finish();
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, mentions("other rules than this node's"));
  CHECK(job.checkpointed() == 0);
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("seat") == lines{"1|1"});
}

TEST_CASE("a target that is restored under a running node gets the lost changes again") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  const auto running = job.start();
  job.seat(0, 1, 1);
  REQUIRE(job.reaches(1));
  job.target.run("CREATE TEMP TABLE backup AS SELECT * FROM _penstock_checkpoints");
  job.seat(0, 2, 2);
  REQUIRE(job.reaches(2));
  for (const char* step : {"BEGIN IMMEDIATE", "DELETE FROM seat WHERE id = 2",
                           "REPLACE INTO _penstock_checkpoints SELECT * FROM backup", "COMMIT"})
    job.target.run(step);
  REQUIRE(job.reaches(2));
  CHECK(job.rows("seat") == lines{"1|1", "2|2"});
}

TEST_CASE("a partition that is gone is warned of, until a rewind forgets it") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  job.seat(3, 1, 1);
  REQUIRE(job.run_to_end().status == 0);
  job.stream.recreate(2);
  CHECK_THAT(job.run_to_end().err, mentions(":3, which the stream no longer has"));
  REQUIRE(job.command("rewind", "--keep-offsets --apply").status == 0);
  CHECK(job.command("check").err.empty());
  job.stream.grow_to(4);
  job.seat(3, 2, 2);
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("seat") == lines{"1|1", "2|2"});
}

} // namespace
} // namespace penstock::test
