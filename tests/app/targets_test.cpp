#include "tests/app/payments.hpp"
#include "tests/rig/kafka_trial.hpp"
#include "tests/rig/messages.hpp"
#include "tests/rig/relay.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock::test {
namespace {

const lines shop{"CREATE TABLE pay (id INT PRIMARY KEY, cents INT UNIQUE)",
                 "CREATE TABLE city (id INT PRIMARY KEY, name TEXT)"};

/// A trial that sends every table to a SQLite file too.
struct twin_trial : trial {
  explicit twin_trial(const std::string& engine) : trial{engine, shop} {
    for (const std::string& definition : shop)
      twin.run(definition);
    rules = section;
  }

  database twin{"sqlite"};
  std::string section = "[targets.twin]\nurl = '" + twin.url() + "'\n";
};

TEST_CASE("rules pick their targets, and naming several broadcasts a table") {
  twin_trial job{GENERATE(from_range(engines()))};
  job.rules = fmt::format(
      "targets = ['new', 'twin']\n[[tables]]\nfrom = 'shop.pay'\ntargets = ['twin']\n{}",
      job.section);
  job.send(0, payment(1, 100));
  job.send(1, insert("city", R"({"id":"7","name":"Oslo"})"));
  CHECK_THAT(job.command("inspect").out, mentions("write twin:pay"));
  CHECK_THAT(job.command("check").out, mentions("twin:pay"));
  const ending done = job.run_to_end();
  CHECK(done.status == 0);
  CHECK_THAT(done.out, mentions("read 3 = written 3"));
  CHECK(job.rows("pay").empty());
  CHECK(job.rows("city") == lines{"7|Oslo"});
  CHECK(job.twin.run("SELECT * FROM pay") == lines{"1|100"});
  CHECK(job.twin.run("SELECT * FROM city") == lines{"7|Oslo"});
}

TEST_CASE("a row that one target holds is written to the other") {
  twin_trial job{"sqlite"};
  job.twin.run("INSERT INTO pay VALUES (9, 100)");
  job.send(0, payment(1, 100));
  CHECK(job.run_to_end().status == 1);
  CHECK(job.rows("pay") == lines{"1|100"});
  CHECK_THAT(job.command("held list").out, mentions("twin:pay"));
  CHECK(job.command("held list", "--target new").status == 0);
  CHECK(job.command("held list", "--target old").status == 2);
  job.twin.run("DELETE FROM pay");
  CHECK(job.command("held retry").status == 0);
  CHECK(job.twin.run("SELECT * FROM pay") == lines{"1|100"});
}

TEST_CASE("a target that is stuck shows its own lag, and misses nothing after a crash") {
  if (server_engines().empty())
    return;
  twin_trial job{server_engines().back()};
  auto locker = job.target.connect();
  locker->run({"LOCK TABLES pay WRITE"});
  auto running = job.start();
  job.send(0, payment(1, 100));
  nlohmann::json status;
  REQUIRE(eventually([&] {
    return (status = job.status())["state"] == "blocked" && status["targets"][1]["lag"] == 0;
  }));
  CHECK_THAT(status["cause"].get<std::string>(), mentions("target new"));
  CHECK(status["targets"][0]["lag"] == 1);
  CHECK(status["lag"] == 1);
  running.reset();
  locker.reset();
  CHECK_THAT(job.run_to_end().out, mentions("read 1 = written 1"));
  CHECK(job.rows("pay") == lines{"1|100"});
}

TEST_CASE("a target that is restored from a backup resumes from its own checkpoint, alone") {
  twin_trial job{"sqlite"};
  job.send(0, payment(1, 100));
  REQUIRE(job.run_to_end().status == 0);
  job.twin.run("VACUUM INTO '" + (job.folder.path() / "backup.db").string() + "'");
  job.send(0, payment(2, 200));
  REQUIRE(job.run_to_end().status == 0);
  job.rules = "[targets.twin]\nurl = 'sqlite:backup.db'";

  SECTION("with the same stream") {
    job.send(0, payment(3, 300));
    CHECK_THAT(job.run_to_end().out, mentions("read 3 = written 3"));
    job.twin.run("ATTACH '" + (job.folder.path() / "backup.db").string() + "' AS restored");
    CHECK(job.twin.run("SELECT * FROM restored.pay") == lines{"1|100", "2|200", "3|300"});
    CHECK(job.rows("pay") == lines{"1|100", "2|200", "3|300"});
  }
  SECTION("with a stream that has changed since the backup") {
    job.folder.write("p0",
                     payment(1, 100) + "\n" + payment(4, 400) + "\n" + payment(5, 500) + "\n");
    const ending stopped = job.run_to_end();
    CHECK(stopped.status == 3);
    CHECK_THAT(stopped.err, mentions("not those that a target has had"));
  }
}

TEST_CASE("DDL is applied to each target that needs it") {
  twin_trial job{GENERATE(from_range(engines()))};
  job.settings = "ddl = 'additive'";
  job.send(0, ddl("ALTER TABLE pay ADD fee INT"));
  job.send(0, insert("pay", R"({"id":"1","cents":"100","fee":"3"})"));
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("pay") == lines{"1|100|3"});
  CHECK(job.twin.run("SELECT * FROM pay") == lines{"1|100|3"});
}

TEST_CASE("two targets may be one server, if the job says so and gives each its own tables") {
  if (server_engines().empty())
    return;
  trial job{server_engines().back(), shop};
  database other{server_engines().back()};
  other.run(shop.at(0));
  const auto second = [&](const std::string& url, const std::string& name) {
    return fmt::format("targets = ['new']\n[[tables]]\nfrom = 'shop.*'\nto = "
                       "'{}.{{table}}'\ntargets = ['b']\n[targets.b]\nurl = '{}'",
                       name, url);
  };
  job.send(0, payment(1, 100));
  job.rules = second(job.url, job.target.name());
  CHECK_THAT(job.run_to_end().err, mentions("both would write"));
  const relay alias{job.target.address()};
  job.rules = second(alias.url(), other.name());
  CHECK_THAT(job.run_to_end().err, mentions("one server under two addresses"));
  job.rules = second(job.url, other.name());
  CHECK(job.run_to_end().status == 0);
  CHECK(job.rows("pay") == lines{"1|100"});
  CHECK(other.run("SELECT * FROM pay") == lines{"1|100"});

  other.run("INSERT INTO pay VALUES (9, 200)");
  job.send(0, payment(2, 200));
  REQUIRE(job.run_to_end().status == 1);
  const auto alone = job.folder.write(
      "alone.toml", fmt::format("name = '{}'\n[targets.b]\nurl = '{}'\n[[tables]]\nfrom = 'shop.*'",
                                job.target.name(), job.url));
  CHECK_THAT(process({"held", "list", alone}).finish().out, mentions("1 row held"));
}

} // namespace
} // namespace penstock::test
