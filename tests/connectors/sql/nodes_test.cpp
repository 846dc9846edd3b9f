// The program itself, on each SQL server.
#include "tests/connectors/sql/postgresql_site.hpp"
#include "tests/rig/history.hpp"
#include "tests/rig/trial.hpp"
#include "tests/support/catch.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>

namespace penstock::test {
namespace {

/// A job that is sent a history bit by bit, and has its source.
struct played_job : trial {
  played_job(const std::string& engine, table_shape shape, std::mt19937& random)
      : trial{engine, define_table_on(engine, shape)}, stream{make_history(shape, random)} {
    for (const std::string& definition : define_table(shape, true))
      source.run(definition);
    fill_source(source, stream);
    input = R"(files = ["p0", "p1", "p2", "p3"])";
    folder.write("p3", "");
  }

  /// Each has a state folder of its own, as on another machine.
  std::unique_ptr<process> start_node(const std::string& options = "") {
    settings =
        fmt::format("state_dir = '{}'\n[sources.old]\nurl = '{}'", unique_name(), source.url());
    return start("run", options);
  }

  /// One of so many parts of what is left in each partition.
  void send_part(std::ptrdiff_t parts) {
    for (int partition = 0; lines& messages : stream.partitions) {
      const auto end = messages.begin() + (std::ssize(messages) / parts);
      for (auto next = messages.begin(); next != end; ++next, ++sent)
        send(partition, *next);
      messages.erase(messages.begin(), end);
      ++partition;
    }
  }

  void await_checkpoints(const process& node) const {
    const bool is_there = eventually([&] { return checkpointed() == sent || node.has_ended(); });
    INFO(node.log());
    REQUIRE((is_there && !node.has_ended()));
  }

  history stream;
  database source{"sqlite"};
  std::int64_t sent = 0;
};

TEST_CASE("a history ends as its source did, though nodes are killed and one is frozen") {
  const std::string engine = GENERATE("portable", "postgresql", "odbc");
  if (std::ranges::count(contract_servers(), engine) == 0)
    return;
  CAPTURE(engine, first_seed());
  std::mt19937 random{first_seed()};
  played_job job{engine, table_shape::moving_keys, random};

  std::unique_ptr<process> frozen;
  for (std::ptrdiff_t parts = 7; parts > 1; parts -= 2) {
    auto node = job.start_node();
    job.send_part(parts);
    job.await_checkpoints(*node);
    const bool freezes = parts == 5;
    const lines before = job.rows("t");
    job.send_part(parts - 1);
    // It is struck at work. But a server takes 20 seconds to free a frozen node's locks.
    if (!freezes || engine == "postgresql")
      REQUIRE(
          eventually([&] { return job.rows("t") != before || job.checkpointed() == job.sent; }));
    node->signal(freezes ? SIGSTOP : SIGKILL);
    if (freezes)
      frozen = std::move(node);
  }
  job.send_part(1);
  const ending done = job.start_node("--until-end")->finish();
  INFO(done.out + done.err);
  CHECK(done.status == 0);
  frozen->signal(SIGCONT);
  CHECK(frozen->finish().status == 3);

  lines rows = job.rows("t");
  std::ranges::sort(rows);
  CHECK(rows == job.stream.rows);
}

TEST_CASE("check --conformance passes on each server, and leaves nothing behind") {
  if (contract_servers().empty())
    return;
  const auto engine = GENERATE(from_range(contract_servers()));
  CAPTURE(engine);
  trial job{engine, {}};
  const auto list_trials = [&] {
    return job.target.run("SELECT schema_name FROM information_schema.schemata WHERE schema_name "
                          "LIKE 'penstock_trial_%'");
  };
  const lines earlier = list_trials();
  const ending done = job.command("check", "--conformance --json");
  INFO(done.out + done.err);
  CHECK(done.status == 0);
  CHECK(nlohmann::json::parse(done.out).at("cases").size() >= 15);
  // Others may be at it too, on the same server.
  CHECK(eventually([&] {
    return std::ranges::all_of(list_trials(), [&](const std::string& name) {
      return std::ranges::count(earlier, name) > 0;
    });
  }));
}

TEST_CASE("check --conformance needs no right but to create a schema, and says so") {
  if (postgresql_engines().empty())
    return;
  const postgresql_site site{GENERATE(from_range(postgresql_engines()))};
  trial job{site.url(), {}};
  job.url = site.user_url();
  const ending refused = job.command("check", "--conformance");
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, mentions("may create and drop schemas"));

  job.target.run(fmt::format("GRANT CREATE ON DATABASE {0} TO {0}", site.name()));
  const ending done = job.command("check", "--conformance");
  INFO(done.out + done.err);
  CHECK(done.status == 0);
  CHECK(job.target.run("SELECT nspname FROM pg_namespace WHERE nspname ~ 'penstock'").empty());
}

} // namespace
} // namespace penstock::test
