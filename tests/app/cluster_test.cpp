#include "tests/rig/kafka_trial.hpp"
#include "tests/rig/messages.hpp"
#include "tests/rig/relay.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <csignal>

namespace penstock::test {
namespace {

std::int64_t stop_and_count(process& node) {
  node.signal(SIGTERM);
  const ending stopped = node.finish();
  INFO(stopped.err);
  REQUIRE(stopped.status == 0);
  return nlohmann::json::parse(stopped.out).at("read");
}

/// Holds row 1 for as long as it exists.
std::unique_ptr<connection> lock_first_seat(kafka_trial& job) {
  auto locker = job.target.connect();
  locker->run({"START TRANSACTION"});
  locker->run({"SELECT * FROM seat WHERE id = 1 FOR UPDATE"});
  return locker;
}

bool is_writing(kafka_trial& job) {
  return !job.target
              .run("SELECT 1 FROM information_schema.processlist WHERE info LIKE 'INSERT INTO `" +
                   job.target.name() + "`%'")
              .empty();
}

TEST_CASE(
    "nodes that join and leave under load hand their partitions over with nothing read twice") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  kafka_trial job{*brokers, "mariadb"};
  int sent = 0;
  const auto load_until = [&](const std::function<bool()>& condition) {
    return eventually([&] {
      ++sent;
      job.seat(sent % kafka_trial::partitions, sent, sent);
      return condition();
    });
  };
  const auto first = job.start("run", "--json");
  REQUIRE(load_until([&] { return job.checkpointed() > 0; }));
  const auto second = job.start("run", "--json");
  REQUIRE(load_until([&] { return has_share(*first, 2) && has_share(*second, 2); }));
  const int shared_from = sent;
  REQUIRE(load_until([&] { return job.checkpointed() > shared_from; }));
  first->signal(SIGTERM);
  REQUIRE(load_until([&] { return has_share(*second, 4); }));
  REQUIRE(job.reaches(sent));
  CHECK(stop_and_count(*first) + stop_and_count(*second) == sent);
  CHECK(std::ssize(job.rows("seat")) == sent);
}

TEST_CASE("P5: a row that stays locked past the poll limit blocks the job, and evicts nobody") {
  const auto brokers = server("kafka");
  if (!brokers || server_engines().empty())
    return;
  kafka_trial job{*brokers, server_engines().back()};
  job.configure(", max.poll.interval.ms = 4000");
  job.target.run("INSERT INTO seat VALUES (1, 0)");
  auto locker = lock_first_seat(job);
  const auto running = job.start();
  job.seat(0, 1, 5);
  REQUIRE(eventually([&] { return is_writing(job); }));
  job.seat(0, 1, 9);
  nlohmann::json status;
  // The server gives this error after 5 s.
  REQUIRE(eventually([&] {
    return (status = job.status())["cause"].dump().find("Lock wait") != std::string::npos;
  }));
  CHECK(status["state"] == "blocked");
  CHECK(status["since"].is_string());
  CHECK(status["lag"] == 2);
  locker.reset();
  REQUIRE(job.reaches(2));
  CHECK(job.rows("seat") == lines{"1|9"});
  CHECK(eventually([&] { return job.status()["state"] == "idle"; }));
  CHECK(rebalances(*running) == 0);
}

TEST_CASE("P5: a writer that is evicted with its batch in hand does not commit it afterwards") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  kafka_trial job{*brokers, "mariadb"};
  job.target.run("INSERT INTO seat VALUES (1, 0)");
  // The table alone would hide a 5 that the same writer follows with a 9.
  job.target.run("CREATE TABLE history (number SERIAL PRIMARY KEY, place INT)");
  job.target.run("CREATE TRIGGER recording AFTER UPDATE ON seat FOR EACH ROW INSERT INTO history "
                 "(place) VALUES (NEW.place)");
  auto locker = lock_first_seat(job);
  const auto evicted = job.start();
  job.seat(0, 1, 5);
  REQUIRE(eventually([&] { return is_writing(job); }));
  evicted->signal(SIGSTOP);
  REQUIRE(
      eventually([&] { return !is_writing(job); })); // It wakes to a lock wait, and tries again.
  locker.reset();
  job.seat(0, 1, 9);
  const auto successor = job.start();
  REQUIRE(job.reaches(2));
  REQUIRE(job.rows("seat") == lines{"1|9"});
  job.target.run("DELETE FROM history");
  evicted->signal(SIGCONT);
  evicted->signal(SIGTERM); // It ends only once the batch has had its answer.
  CHECK(evicted->finish().status == 0);
  CHECK(job.rows("history").empty());
  CHECK(job.rows("seat") == lines{"1|9"});
}

TEST_CASE("a rehearsal on a copy of the target and the state does not join the running group") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  job.move_everyone();
  const auto production = job.start();
  REQUIRE(job.reaches(kafka_trial::seats));
  const std::filesystem::path copy = job.folder.path() / "copy.db";
  job.target.run("VACUUM INTO '" + copy.string() + "'");
  const std::filesystem::path state = job.folder.path() / "var" / job.target.name() / "run-0";
  std::filesystem::create_directories(job.folder.path() / "copied/run-0");
  std::filesystem::copy(state / "node", job.folder.path() / "copied/run-0");
  job.settings = "state_dir = 'copied'";
  if (GENERATE(true, false))
    job.url = "sqlite:" + copy.string();
  else
    job.rules = "[targets.further]\nurl = 'sqlite:copy.db'";
  const ending refused = job.command("run");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, mentions("the same targets as this one"));
  CHECK(rebalances(*production) == 0);
}

TEST_CASE("a node that reaches the same target by another address joins") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  kafka_trial job{*brokers, "mariadb"};
  const auto direct = job.start();
  REQUIRE(eventually([&] { return has_share(*direct, 4); }));
  const relay between{job.target.address()};
  job.url = between.url();
  const auto relayed = job.start();
  CHECK(eventually([&] { return has_share(*direct, 2) && has_share(*relayed, 2); }));
}

TEST_CASE("a static member that restarts gets its partitions back without a rebalance") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  kafka_trial job{*brokers, "mariadb"};
  const auto start = [&](const std::string& instance) {
    job.settings = "state_dir = '" + instance + "'";
    job.input =
        fmt::format("brokers = '{}'\ntopics = [{}]\n"
                    "properties = {{ session.timeout.ms = 120000, group.instance.id = '{}' }}",
                    *brokers, job.topics, instance);
    return job.start();
  };
  auto restarting = start("a");
  job.move_everyone();
  REQUIRE(eventually(
      [&] { return job.is_right() && job.status()["nodes"][0]["partitions"].size() == 4; }));
  restarting.reset(); // Alone, it has nobody to vouch for it, and its session has long to run.
  restarting = start("a");
  const auto steady = start("b");
  REQUIRE(eventually([&] { return has_share(*restarting, 2) && has_share(*steady, 2); }));
  const std::size_t before = rebalances(*steady);
  restarting.reset();
  restarting = start("a");
  job.move_everyone();
  CHECK(eventually([&] { return job.is_right(); }));
  CHECK(rebalances(*steady) == before);
}

TEST_CASE("a pattern takes in a topic that is created later, from its first message") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  const std::string& stem = job.stream.name();
  job.topics = fmt::format(fmt::runtime(GENERATE("'{0}*', '{0}'", "'^{0}([.]l.+)?$'")), stem);
  job.configure("", "start = 'latest'");
  job.seat(0, 1, 1);
  const auto running = job.start();
  REQUIRE(eventually([&] { return has_share(*running, 4); }));
  topic later{*brokers, 2, {}, {}, stem + ".later"};
  later.send(1, insert("seat", R"({"id":"2","place":"2"})"));
  later.flush();
  REQUIRE(job.reaches(2));
  CHECK(job.rows("seat") == lines{"2|2"});
  CHECK(job.status()["partitions"].size() == 6);
}

TEST_CASE("a pattern that matches nothing, or is malformed, is refused") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  const auto [pattern, complaint] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"'absent.*'", "no topic matches absent.*"}, {"'^(shop'", "is malformed"}}));
  job.topics = pattern;
  job.configure("");
  const ending refused = job.run_to_end();
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, mentions(complaint));
}

TEST_CASE("a key that moves to an added partition is not overtaken by its older changes") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  const auto running = job.start();
  REQUIRE(eventually([&] { return has_share(*running, 4); }));
  // The column that the target lacks keeps partition 1 behind.
  job.stream.send(1, insert("seat", R"({"id":"1","place":"1","price":"3"})"));
  job.stream.grow_to(8);
  job.seat(5, 1, 2);
  REQUIRE(running->logs(":5 is new"));
  CHECK(job.rows("seat").empty());
  job.target.run("ALTER TABLE seat ADD price INT");
  REQUIRE(job.reaches(2));
  CHECK(job.rows("seat") == lines{"1|2|3"});

  running->signal(SIGTERM);
  REQUIRE(running->finish().status == 0);
  job.target.run("ALTER TABLE seat DROP price");
  REQUIRE(job.command("rewind", "--to-earliest --apply").status == 0);
  CHECK(job.run_to_end().status == 3); // The replay keeps that order too.
  CHECK(job.checkpointed() == 0);
  job.target.run("ALTER TABLE seat ADD price INT");
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("seat") == lines{"1|2|3"});
}

TEST_CASE("a node that waits for its ALTER TABLE stays in the group, and lets another join") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  kafka_trial job{*brokers, "mariadb"};
  job.settings = "ddl = 'additive'";
  job.configure(", max.poll.interval.ms = 4000");
  const auto locker = lock_first_seat(job);
  const auto altering = job.start();
  job.stream.send(0, ddl("ALTER TABLE seat ADD price INT"));
  job.stream.flush();
  REQUIRE(altering->logs("waiting for the target"));
  CHECK(job.status()["cause"] == "it is altering target new");
  const auto joining = job.start();
  CHECK(eventually([&] { return has_share(*joining, 2) || joining->has_ended(); }));
  CHECK_FALSE(joining->has_ended());
}

} // namespace
} // namespace penstock::test
