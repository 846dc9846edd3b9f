#include "tests/app/payments.hpp"
#include "tests/rig/relay.hpp"
#include "tests/rig/trial.hpp"
#include "tests/support/catch.hpp"

#include <csignal>

namespace penstock::test {
namespace {

const lines payments{"CREATE TABLE pay (id INT PRIMARY KEY, cents INT)"};

bool reaches(trial& job, std::int64_t offsets) {
  return eventually([&] { return job.checkpointed() == offsets; });
}

TEST_CASE("P1: a target that is down is waited for, and nothing is skipped") {
  if (server_engines().empty())
    return;
  trial job{GENERATE(from_range(server_engines())), payments};
  relay between{job.target.address()};
  job.url = between.url();
  const auto running = job.start();
  job.send(0, payment(1, 100));
  REQUIRE(reaches(job, 1));

  between.set_down(true);
  job.send(0, payment(2, 200));
  REQUIRE(running->logs("in trouble"));
  CHECK(job.checkpointed() == 1);

  between.set_down(false);
  job.send(0, payment(3, 300));
  REQUIRE(reaches(job, 3));
  CHECK(job.rows("pay") == lines{"1|100", "2|200", "3|300"});
  running->signal(SIGTERM);
  CHECK(running->finish().status == 0);
}

TEST_CASE("P2: a connection lost at BEGIN, at the write or at COMMIT loses no row") {
  if (server_engines().empty())
    return;
  trial job{GENERATE(from_range(server_engines())), payments};
  const auto [first, second] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"`pay`", "START TRANSACTION"}, {"`pay`", "`pay`"}, {"`pay`", "COMMIT"}}));
  CAPTURE(second);
  relay between{job.target.address()};
  job.url = between.url();
  job.lanes = 1;
  const auto running = job.start();
  job.send(0, payment(1, 100));
  REQUIRE(reaches(job, 1));

  between.lose_answer(first, second);
  job.send(0, payment(2, 200));
  REQUIRE(reaches(job, 2));
  job.send(0, payment(3, 300));
  REQUIRE(reaches(job, 3));
  CHECK(between.has_lost_answer());
  CHECK(job.rows("pay") == lines{"1|100", "2|200", "3|300"});
}

TEST_CASE("a connection lost while a failed transaction is undone is an outage like any other") {
  if (server_engines().empty())
    return;
  trial job{GENERATE(from_range(server_engines())),
            {"CREATE TABLE pay (id INT PRIMARY KEY, cents INT UNIQUE)"}};
  relay between{job.target.address()};
  job.url = between.url();
  job.lanes = 1;
  job.send(0, payment(1, 100));
  job.send(0, payment(2, 100));
  const auto running = job.start();
  REQUIRE(reaches(job, 2));

  auto locker = job.target.connect();
  locker->run({"LOCK TABLES pay WRITE"});
  between.lose_answer("ROLLBACK", "RELEASE_LOCK");
  job.send(0, payment(2, 200));
  REQUIRE(eventually([&] { return between.has_lost_answer(); }));
  locker.reset();
  REQUIRE(reaches(job, 3));
  CHECK(job.rows("pay") == lines{"1|100", "2|200"});
}

TEST_CASE("after a failover to a replica that is behind, the job goes back to its checkpoint") {
  if (server_engines().empty())
    return;
  trial job{GENERATE(from_range(server_engines())), payments};
  relay between{job.target.address()};
  job.url = between.url();
  const auto running = job.start();
  job.send(0, payment(1, 100));
  REQUIRE(reaches(job, 1));
  const std::string ours = " WHERE topic = 'p0' AND job = '" + job.target.name() + "'";
  const lines fingerprint = job.target.run("SELECT fingerprint FROM _penstock.checkpoints" + ours);
  job.send(0, payment(2, 200));
  REQUIRE(reaches(job, 2));

  between.set_down(true);
  REQUIRE(running->logs("in trouble"));
  job.target.run("DELETE FROM pay WHERE id = 2");
  job.target.run("UPDATE _penstock.checkpoints SET next_offset = 1, fingerprint = " +
                 fingerprint.at(0) + ours);
  between.set_down(false);
  REQUIRE(reaches(job, 2));
  CHECK(job.rows("pay") == lines{"1|100", "2|200"});
}

TEST_CASE("a locked table is waited for, and a second signal gives up without losing a row") {
  if (server_engines().empty())
    return;
  trial job{GENERATE(from_range(server_engines())), payments};
  auto locker = job.target.connect();
  locker->run({"LOCK TABLES pay WRITE"});
  job.send(0, payment(1, 100));
  const auto running = job.start();
  REQUIRE(eventually([&] {
    return !job.target
                .run("SELECT 1 FROM information_schema.processlist WHERE info LIKE "
                     "'INSERT INTO `" +
                     job.target.name() + "`%'")
                .empty();
  }));

  job.send(1, "null"); // Once this is saved, the other would have been too.
  REQUIRE(eventually([&] {
    return job.target.run("SELECT next_offset FROM _penstock.checkpoints WHERE topic = 'p1' AND "
                          "job = '" +
                          job.target.name() + "'") == lines{"1"};
  }));

  running->signal(SIGTERM);
  REQUIRE(running->logs("signal again"));
  running->signal(SIGINT);
  REQUIRE(running->logs("second signal"));
  locker.reset();
  CHECK(running->finish().status == 3);
  CHECK(job.checkpointed() == 1);
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("pay") == lines{"1|100"});
}

TEST_CASE("of two processes that read files, the later takes over and the other exits 3") {
  trial job{GENERATE(from_range(engines())), payments};
  const auto earlier = job.start();
  job.send(0, payment(1, 100));
  REQUIRE(reaches(job, 1));

  const auto later = job.start();
  const ending replaced = earlier->finish();
  CHECK(replaced.status == 3);
  CHECK_THAT(replaced.err, mentions("has taken over"));
  job.send(0, payment(1, 101));
  REQUIRE(reaches(job, 2));
  CHECK(job.rows("pay") == lines{"1|101"});
  CHECK_FALSE(later->has_ended());
}

} // namespace
} // namespace penstock::test
