#include "tests/rig/kafka_trial.hpp"
#include "tests/rig/messages.hpp"
#include "tests/support/catch.hpp"

#include <nlohmann/json.hpp>

#include <csignal>

namespace penstock::test {
namespace {

const lines unique_payments{"CREATE TABLE pay (id INT PRIMARY KEY, cents INT UNIQUE)"};

bool becomes(trial& job, const std::string& state, const std::string& cause = "") {
  return eventually([&] {
    nlohmann::json status = job.status();
    return status["state"] == state && status["cause"].dump().find(cause) != std::string::npos;
  });
}

TEST_CASE("status follows a job from before its first run to after its last") {
  trial job{GENERATE(from_range(engines())), unique_payments};
  CHECK_THAT(job.command("status").out, mentions("is stopped: no node has run"));
  auto running = job.start();
  REQUIRE(eventually([&] { return job.status()["nodes"][0]["partitions"].size() == 3; }));
  CHECK(becomes(job, "idle"));
  CHECK(job.status()["nodes"][0]["process"] == running->id());

  job.send(0, insert("pay", R"({"id":"1","euros":"1"})"));
  CHECK(becomes(job, "blocked", "no column euros"));
  running.reset();
  CHECK(becomes(job, "stopped", "killed"));

  job.target.run("ALTER TABLE pay ADD euros INT");
  job.settings = "max_held = 0";
  job.send(1, insert("pay", R"({"id":"2","cents":"5"})"));
  job.send(1, insert("pay", R"({"id":"3","cents":"5"})"));
  CHECK(job.run_to_end().status == 3);
  CHECK(becomes(job, "stopped", "`max_held` is 0"));
  CHECK(job.status()["nodes"].size() == 1);
}

TEST_CASE("a node that cannot even write its heartbeat is blocked, not stopped") {
  trial job{"sqlite", unique_payments};
  const auto running = job.start();
  REQUIRE(becomes(job, "idle"));
  auto locker = job.target.connect();
  locker->begin({});
  CHECK(becomes(job, "blocked", "no heartbeat"));
  locker.reset();
  CHECK(becomes(job, "idle"));
}

TEST_CASE("status shows the whole cluster to a machine that runs no node") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  kafka_trial job{*brokers, "mariadb"};
  const auto steady = job.start();
  auto killed = job.start();
  job.settings = "state_dir = 'elsewhere'";
  const auto count = [&](const std::string& state, std::size_t partitions) {
    const nlohmann::json nodes = job.status()["nodes"];
    return std::count_if(nodes.begin(), nodes.end(), [&](const nlohmann::json& node) {
      return node["state"] == state && node["partitions"].size() == partitions;
    });
  };
  REQUIRE(eventually([&] { return count("idle", 2) == 2; }));
  killed.reset();
  REQUIRE(eventually([&] { return count("idle", 4) == 1 && count("stopped", 0) == 1; }));
  CHECK(job.status()["state"] == "idle");
  steady->signal(SIGTERM);
  CHECK(becomes(job, "stopped", "asked to stop"));
}

} // namespace
} // namespace penstock::test
