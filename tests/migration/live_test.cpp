#include "tests/migration/compared_trial.hpp"
#include "tests/support/topic.hpp"

#include <fmt/core.h>
#include <httplib.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <random>

namespace penstock::test {
namespace {

constexpr int partitions = 3;

/// Each change is made in the source and then published, on Kafka if `brokers` are given.
struct live_trial : compared_trial {
  explicit live_trial(const std::string& engine, const std::string& brokers = "")
      : compared_trial{engine, {"CREATE TABLE t (id INT PRIMARY KEY, n INT)"}} {
    input = R"(files = ["p0", "p1", "p2"])";
    if (brokers.empty())
      return;
    stream.emplace(brokers, partitions);
    input =
        fmt::format("brokers = '{}'\ntopics = ['{}']\nproperties = {{ session.timeout.ms = 4000 }}",
                    brokers, stream->name());
  }

  void emit(int id, const std::string& message) {
    if (stream) {
      stream->send(id % partitions, from_source(message));
      stream->flush();
    } else {
      publish(id % partitions, message);
    }
    ++published;
  }

  void set(int id, int n) {
    source.run(fmt::format("REPLACE INTO t VALUES ({}, {})", id, n));
    emit(id, insert("t", fmt::format(R"({{"id":"{}","n":"{}"}})", id, n)));
  }

  void remove(int id) {
    source.run(fmt::format("DELETE FROM t WHERE id = {}", id));
    emit(id, erase("t", fmt::format(R"({{"id":"{}"}})", id)));
  }

  [[nodiscard]] bool catches_up() const {
    return eventually([&] { return checkpointed() == published; });
  }

  [[nodiscard]] int keys_compared() {
    const ending done = command("verify", "--changed --json");
    CHECK(done.status == 0);
    return nlohmann::json::parse(done.out).at("keys_compared");
  }

  std::optional<topic> stream;
  std::atomic<std::int64_t> published = 0;
};

/// Changes and deletes rows 1 to 200 for as long as it lives, and flips row 1 in between.
std::jthread churn(live_trial& job) {
  return std::jthread{[&job](const std::stop_token& stop) {
    std::mt19937 random{first_seed()};
    for (int step = 0; !stop.stop_requested(); ++step) {
      const int id = static_cast<int>(random() % 199) + 2;
      if (step % 7 == 0)
        job.remove(id);
      else
        job.set(id, step);
      job.set(1, step % 2);
    }
  }};
}

TEST_CASE("changed keys are the old, the new and the deleted, and each is compared once") {
  live_trial job{GENERATE(from_range(engines()))};
  job.input += "\npartitioned_by = 'table'";
  job.fill("t", 9);
  job.remove(3);
  job.source.run("UPDATE t SET id = 12 WHERE id = 6");
  job.emit(12, update("t", R"({"id":"12","n":"6"})", R"({"id":"6"})"));
  job.set(9, 0);
  job.set(9, 1);
  REQUIRE(job.run_to_end().status == 0);
  if (GENERATE(true, false))
    std::filesystem::remove_all(job.folder.path() / "state");
  job.target.run("INSERT INTO t VALUES (3, 3), (6, 6)");
  job.target.run("UPDATE t SET n = -1 WHERE id IN (1, 12)");
  const lines changed{R"(different {"id":"12"} n)", R"(extra {"id":"3"})", R"(extra {"id":"6"})"};
  CHECK(job.differences("--changed") == changed);
  CHECK(job.differences("--changed") == changed);
  CHECK_THAT(job.command("verify", "--changed").err, mentions("no comparison of all rows"));
  CHECK(job.differences().size() == 4);
  CHECK(job.command("verify", "--changed").err.empty());
  CHECK(job.differences("--changed").size() == 4);
  CHECK(job.command("status").status == 1);

  CHECK(job.command("repair", "--changed --apply").status == 0);
  CHECK(job.keys_compared() == 0);
  CHECK(job.command("status").status == 0);
  job.set(9, 2);
  REQUIRE(job.run_to_end().status == 0);
  CHECK(job.keys_compared() == 1);
}

TEST_CASE("a key that matches before its changes are written is compared again after them") {
  live_trial job{"sqlite"};
  job.set(1, 0);
  REQUIRE(job.run_to_end().status == 0);
  job.set(1, 1);
  job.source.run("UPDATE t SET n = 0"); // Its message is lost.
  const ending early = job.command("verify", "--changed");
  CHECK(early.status == 3);
  CHECK_THAT(early.err, mentions("has not applied all"));
  CHECK(job.command("verify").status == 0);
  REQUIRE(job.run_to_end().status == 0);
  CHECK(job.differences("--changed") == lines{R"(different {"id":"1"} n)"});
}

TEST_CASE("a change that waits in the stream is unchecked, and no difference") {
  live_trial job{GENERATE(from_range(engines()))};
  job.set(1, 0);
  REQUIRE(job.run_to_end().status == 0);
  job.set(1, 1);
  job.set(2, 1);
  const ending lagging = job.command("verify");
  CHECK(lagging.status == 3);
  CHECK_THAT(lagging.out, mentions("inconclusive: 2 unchecked"));
  REQUIRE(job.run_to_end().status == 0);
  CHECK(job.differences("--known").empty());
}

TEST_CASE("a key that the target spells otherwise is not taken for an extra row") {
  live_trial job{"sqlite"};
  job.source.run("DROP TABLE t");
  job.source.run("CREATE TABLE t (id TEXT NOT NULL PRIMARY KEY, n INT)");
  job.source.run("INSERT INTO t VALUES ('007', 1)");
  job.emit(0, insert("t", R"({"id":"007","n":"1"})"));
  REQUIRE(job.run_to_end().status == 0);
  CHECK(job.command("repair", "--changed --apply").status == 3);
  CHECK(job.rows("t") == lines{"7|1"});
  CHECK_THAT(job.command("verify").err, mentions("changes on its way"));
}

TEST_CASE("undoing a repair brings back a held row that it displaced") {
  live_trial job{GENERATE(from_range(engines()))};
  job.target.run("CREATE UNIQUE INDEX one_each ON t (n)");
  job.on_both("INSERT INTO t VALUES (2, 20), (3, 30)");
  job.source.run("INSERT INTO t VALUES (1, 20)");
  REQUIRE(job.differences().size() == 1);
  job.set(2, 30);
  REQUIRE(job.run_to_end().status == 1);
  const auto result = nlohmann::json::parse(job.command("repair", "--known --apply --json").out);
  REQUIRE(job.rows("t") == lines{"1|20", "3|30"});
  run_script(job.target, read_file(result["undo_files"]["new"].get<std::string>()));
  CHECK(job.rows("t") == lines{"2|20", "3|30"});
}

TEST_CASE("where changed keys are unknown, only a full comparison gives a verdict again") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  live_trial job{"sqlite", *brokers};
  job.set(3, 0);
  job.set(6, 0);
  const std::string cause = GENERATE("expiry", "rewind", "skip", "truncate");
  CAPTURE(cause);
  if (cause == "skip" || cause == "truncate") {
    job.emit(3, cause == "skip" ? "shop, and no JSON" : ddl("TRUNCATE TABLE t"));
    REQUIRE(job.command("run", "--until-end --skip " + job.stream->name() + ":0@2").status == 0);
  } else {
    REQUIRE(job.run_to_end().status == 0);
  }
  if (cause == "expiry") {
    job.stream->expire_before(0, 1);
    std::filesystem::remove_all(job.folder.path() / "state");
  } else if (cause == "rewind") {
    REQUIRE(job.command("rewind", "--to-latest --apply").status == 0);
  }
  for (int attempt = 0; attempt < 2; ++attempt) {
    const ending unknown = job.command("verify", "--changed");
    CHECK(unknown.status == 3);
    CHECK_THAT(unknown.err, mentions("not all keys that changed are known"));
  }
  CHECK(job.differences().empty());
  CHECK(job.keys_compared() == 0);
}

TEST_CASE("shadow keys are read while the node runs, and outlast the stream's messages") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  live_trial job{"sqlite", *brokers};
  const auto node = job.start();
  REQUIRE(node->logs("assigned to this node: 3"));
  job.set(3, 0);
  job.set(6, 0);
  REQUIRE(job.catches_up());
  job.stream->expire_before(0, 2);
  CHECK(job.keys_compared() == 2);
}

TEST_CASE("a corruption is still reported after its partition moves, and its node loses its disk") {
  const auto brokers = server("kafka");
  if (!brokers || server_engines().empty())
    return;
  live_trial job{server_engines().back(), *brokers};
  const auto first = job.start();
  job.set(1, 1);
  REQUIRE(job.catches_up());
  job.target.run("UPDATE t SET n = -1");
  REQUIRE(job.differences("--changed") == lines{R"(different {"id":"1"} n)"});
  job.set(2, 2);
  REQUIRE(job.catches_up());
  job.target.run("UPDATE t SET n = -1"); // Nobody has looked at this one yet.

  first->signal(SIGKILL);
  first->wait();
  std::filesystem::remove_all(job.folder.path() / "state");
  const auto second = job.start();
  job.set(5, 5);
  CHECK(second->logs("assigned to this node: 3"));
  CHECK(job.differences("--changed") ==
        lines{R"(different {"id":"1"} n)", R"(different {"id":"2"} n)"});
}

TEST_CASE("under live writes there is no false alarm, and a corruption is found and repaired") {
  const auto brokers = server("kafka");
  if (!brokers || server_engines().empty())
    return;
  live_trial job{GENERATE(from_range(server_engines())), *brokers};
  job.fill("t", 5000);
  job.tune("chunk_rows = 100", "1s");
  const std::array nodes{job.start(), job.start()};
  job.set(1, 0);
  REQUIRE(job.catches_up());
  const auto differing = [&](const std::string& command, const std::string& options) {
    const auto result = nlohmann::json::parse(job.command(command, options + " --json").out);
    CHECK(result.at("complete") == true);
    lines found;
    for (const auto& each : result.at("differences"))
      if (each["kind"] != "unchecked")
        found.push_back(each["key"]["id"]);
    return found;
  };
  {
    const std::jthread load = churn(job);
    for (const char* options : {"", "--changed", "", "--changed"})
      CHECK(differing("verify", options).empty());
    job.target.run("UPDATE t SET n = -1 WHERE id = 4000");
    CHECK(differing("verify", "") == lines{"4000"});
    CHECK(differing("repair", "--apply --known").empty());
  }
  CHECK(job.differences("--changed").empty());
  CHECK(job.rows("t") == job.source.run("SELECT * FROM t ORDER BY id"));
}

/// Refuses its first request.
class alert_inbox {
public:
  alert_inbox() : port_{server_.bind_to_any_port("127.0.0.1")} {
    server_.Post("/secret-path",
                 [this](const httplib::Request& request, httplib::Response& answer) {
                   const std::scoped_lock guard{mutex_};
                   answer.status = bodies_.empty() ? 503 : 200;
                   bodies_.push_back(request.body);
                 });
    thread_ = std::jthread{[this] { server_.listen_after_bind(); }};
    REQUIRE(eventually([&] { return server_.is_running(); }));
  }
  alert_inbox(const alert_inbox&) = delete;
  alert_inbox& operator=(const alert_inbox&) = delete;
  ~alert_inbox() { server_.stop(); }

  [[nodiscard]] std::string url() const {
    return fmt::format("http://127.0.0.1:{}/secret-path", port_);
  }
  [[nodiscard]] lines bodies() {
    const std::scoped_lock guard{mutex_};
    return bodies_;
  }

private:
  httplib::Server server_;
  int port_;
  std::mutex mutex_;
  lines bodies_;
  std::jthread thread_;
};

TEST_CASE("a run alerts of a difference that persists, and not of lag or a key that never rests") {
  if (server_engines().empty())
    return;
  live_trial job{server_engines().back()};
  alert_inbox inbox;
  job.variables = {"no_proxy=127.0.0.1"};
  job.tune(fmt::format("every = '100ms'\ndelay = '200ms'\nrounds = 2\nwebhook = '{}'", inbox.url()),
           "1s");
  job.target.run("CREATE TRIGGER spoil BEFORE INSERT ON t FOR EACH ROW "
                 "SET NEW.n = IF(NEW.id IN (1, 777), -1, NEW.n)");
  const auto node = job.start();
  {
    const std::jthread load = churn(job);
    CHECK(node->logs("since they never rest"));
    CHECK(job.status()["differences"] == 0);
    CHECK(inbox.bodies().empty());
    job.target.run("DROP TRIGGER spoil");
    const std::int64_t so_far = job.published;
    CHECK(eventually([&] { return job.published > so_far + 4; }));
  }
  job.target.run("CREATE TRIGGER spoil BEFORE INSERT ON t FOR EACH ROW "
                 "SET NEW.n = IF(NEW.id = 777, -1, NEW.n)");
  job.set(777, 5);
  REQUIRE(eventually([&] { return inbox.bodies().size() == 2; }));
  CHECK(nlohmann::json::parse(inbox.bodies()[1])["tables"][job.target.name() + ".t"] == 1);
  CHECK_THAT(job.command("status").out, mentions("1 row found different"));
  CHECK_THAT(node->log(), mentions("differ from the source: 1") && mentions("status 503") &&
                              !mentions("secret-path"));

  job.target.run("DROP TRIGGER spoil");
  CHECK(job.command("repair", "--known --apply").status == 0);
  CHECK(node->logs("differ any more"));
  CHECK(inbox.bodies().size() == 2);
  node->signal(SIGTERM);
  CHECK(node->finish().status == 0);
}

} // namespace
} // namespace penstock::test
