#include "tests/rig/kafka_trial.hpp"
#include "tests/support/catch.hpp"

#include <csignal>

namespace penstock::test {
namespace {

TEST_CASE("a run to the end of a topic resumes from its checkpoints, and mirrors them") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, GENERATE(from_range(engines()))};
  job.move_everyone();
  job.stream.send_tombstone(0);
  job.stream.flush();
  CHECK_THAT(job.command("status", "--json").out, mentions(R"("lag":201)"));
  CHECK_THAT(job.command("run", "--dry-run").out, mentions("read 200 ="));
  CHECK_FALSE(job.stream.committed(job.target.name(), 0));

  CHECK_THAT(job.run_to_end().out, mentions("read 200 ="));
  CHECK(job.stream.committed(job.target.name(), 0) == 51);
  job.move_everyone();
  const ending resumed = job.run_to_end();
  CHECK(resumed.status == 0);
  CHECK_THAT(resumed.out, mentions("read 200 ="));
  CHECK(job.target.run("SELECT COUNT(*) FROM seat WHERE place = (id + 2) % 200") == lines{"200"});
  CHECK_THAT(job.command("status", "--json").out, mentions(R"("lag":0,"partitions")"));
}

TEST_CASE("a bad message stops its own partition, by topic, partition and offset") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  job.stream.send(2, insert("seat", R"({"id":"1","place":"1"})"));
  job.stream.send(2, "{ not JSON");
  job.stream.send(2, insert("seat", R"({"id":"2","place":"2"})"));
  job.stream.send(3, insert("seat", R"({"id":"3","place":"3"})"));
  job.stream.flush();

  const ending stopped = job.run_to_end();
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, mentions("topic " + job.stream.name() + " partition 2 offset 1: error"));
  CHECK(job.rows("seat") == lines{"1|1", "3|3"});
  CHECK(job.checkpointed() == 2);
}

TEST_CASE(
    "a row that overtakes its DDL on another node waits for it, and no node leaves the group") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  kafka_trial job{*brokers, "mariadb"};
  job.settings = R"(ddl = "additive")";
  const auto one = job.start();
  const auto other = job.start();
  REQUIRE(eventually([&] { return has_share(*one, 2) && has_share(*other, 2); }));
  const auto rebalances_before = rebalances(*one) + rebalances(*other);
  job.stream.send(1, insert("seat", R"({"id":"2","place":"2","price":"9"})"));
  job.stream.send(2, insert("seat", R"({"id":"1","place":"1"})"));
  job.stream.flush();
  REQUIRE(eventually(
      [&] { return (one->log() + other->log()).find("no column price") != std::string::npos; }));
  job.stream.send(0, ddl("ALTER TABLE seat ADD price INT NOT NULL DEFAULT 5"));
  job.stream.flush();
  REQUIRE(eventually([&] { return job.checkpointed() == 3; }));
  CHECK(job.rows("seat") == lines{"1|1|5", "2|2|9"});
  CHECK(rebalances(*one) + rebalances(*other) == rebalances_before);
}

TEST_CASE("two nodes share a topic, and one that was frozen wakes without undoing anything") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  kafka_trial job{*brokers, "mariadb"};
  const auto steady = job.start();
  const auto frozen = job.start();
  REQUIRE(eventually([&] { return has_share(*steady, 2) && has_share(*frozen, 2); }));
  const auto require_right = [&] {
    const bool is_right = eventually([&] { return job.is_right(); });
    INFO(steady->log() + "\n" + frozen->log());
    INFO((is_right ? "" : job.command("status").out));
    REQUIRE(is_right);
  };
  job.move_everyone();
  job.move_everyone();
  require_right();

  job.move_everyone();
  frozen->signal(SIGSTOP);
  job.move_everyone();
  require_right();

  frozen->signal(SIGCONT);
  job.move_everyone();
  require_right();
  for (process* node : {steady.get(), frozen.get()}) {
    node->signal(SIGTERM);
    CHECK(node->finish().status == 0);
  }
  CHECK(job.is_right());
}

} // namespace
} // namespace penstock::test
