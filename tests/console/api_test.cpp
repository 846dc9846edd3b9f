// The API, the metrics and the valve of a real run.
#include "tests/browser/http.hpp"
#include "tests/rig/kafka_trial.hpp"
#include "tests/rig/relay.hpp"
#include "tests/rig/sourced_trial.hpp"
#include "tests/support/catch.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <csignal>

namespace penstock::test {
namespace {

const json nothing = json::object();

/// Each message is a row of its own, so that no later one can hide its loss.
struct counted_trial : kafka_trial {
  explicit counted_trial(const std::string& address) : kafka_trial{address, "mariadb"} {}

  void add_rows(int count) {
    for (const int end = sent + count; sent < end; ++sent)
      stream.send(sent % partitions,
                  insert("seat", fmt::format(R"({{"id":"{0}","place":"{0}"}})", sent)));
    stream.flush();
  }
  int written() { return std::stoi(target.run("SELECT COUNT(*) FROM seat").at(0)); }
  bool gets_all() { return reaches(sent) && written() == sent; }

  int sent = 0;
};

void throttle(const served& node, const json& rate) {
  node.ask("throttle", {{"messages_per_second", rate}});
}

TEST_CASE("the API gives what the commands print with --json") {
  trial job{
      "sqlite",
      {"CREATE TABLE t (id INT PRIMARY KEY, code TEXT UNIQUE)", "INSERT INTO t VALUES (1, 'x')"}};
  job.send(0, insert("t", R"({"id":"2","code":"x"})"));
  REQUIRE(job.run_to_end().status == 1);
  const std::string file = job.write_job_file();
  const served console{std::make_unique<process>(lines{"console", file, "--http", "127.0.0.1:0"})};
  for (auto [path, words] :
       std::map<std::string, lines>{{"status", {"status"}},
                                    {"check", {"check"}},
                                    {"discover", {"discover"}},
                                    {"cutover", {"cutover", "--history"}},
                                    {"inspect?count=1", {"inspect", "--count=1"}},
                                    {"held?table=t", {"held", "list", "--table=t"}}}) {
    CAPTURE(path);
    words.insert(words.end(), {file, "--json"});
    const ending printed = process{words}.finish();
    json expected = json::parse(printed.out);
    expected["exit_status"] = printed.status;
    CHECK(console.ask(path) == expected);
  }
  CHECK_THAT(console.send("pause", nothing).body, mentions("this console runs no node"));
}

TEST_CASE("the series of the metrics are the same for one table as for a hundred") {
  const auto series_of = [](int tables) {
    trial job{"sqlite", {}};
    job.target.run("PRAGMA synchronous = OFF");
    for (int each = 0; each < tables; ++each) {
      job.target.run(fmt::format("CREATE TABLE t{} (id INT PRIMARY KEY, n INT UNIQUE)", each));
      job.target.run(fmt::format("INSERT INTO t{} VALUES (1, 1)", each));
      job.send(0, insert(fmt::format("t{}", each), R"({"id":"2","n":"1"},{"id":"3","n":"3"})"));
    }
    const served node{job};
    lines all;
    REQUIRE(eventually([&] {
      all = absl::StrSplit(node.fetch("/metrics").body, '\n', absl::SkipEmpty{});
      return std::ranges::count(
                 all, fmt::format(R"(penstock_held_rows{{target="new"}} {})", tables)) == 1 &&
             std::ranges::count(all, fmt::format("penstock_events_read_total {}", 2 * tables)) == 1;
    }));
    lines names;
    for (const std::string& line : all)
      if (!line.starts_with('#'))
        names.push_back(line.substr(0, line.rfind(' ')));
    return names;
  };
  const lines few = series_of(1);
  CHECK(series_of(100) == few);
  for (const std::string& name : few)
    CHECK(name.starts_with("penstock_"));
}

TEST_CASE("a node is healthy but not ready while its target is away") {
  if (!server("mariadb"))
    return;
  trial job{"mariadb", {"CREATE TABLE t (id INT PRIMARY KEY)"}};
  relay between{job.target.address()};
  job.url = between.url();
  const served node{job};
  REQUIRE(eventually([&] { return node.fetch("/readyz").status == 200; }));

  between.set_down(true);
  job.send(0, insert("t", R"({"id":"1"})"));
  REQUIRE(eventually([&] {
    const reply answer = node.fetch("/readyz");
    return answer.status == 503 && answer.body == "it waits for a target\n";
  }));
  CHECK(node.fetch("/healthz").status == 200);
  CHECK(node.measures("penstock_blocked 1"));
  CHECK(eventually([&] { return node.ask("live").at("bottleneck").at("stage") == "target"; }));

  between.set_down(false);
  CHECK(eventually([&] { return node.fetch("/readyz").status == 200; }));
  CHECK(eventually([&] { return job.rows("t") == lines{"1"}; }));
  CHECK(node.measures(R"(penstock_lag_offsets{target="new"} 0)"));
}

TEST_CASE("a node that is throttled, paused and then ended loses no row") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  counted_trial job{*brokers};
  const served node{job};
  throttle(node, 10);
  job.add_rows(2000);
  REQUIRE(eventually([&] { return job.checkpointed() > 0; }));
  node.ask("pause", nothing);
  CHECK(node.measures("penstock_paused 1"));

  const int signal = GENERATE(SIGKILL, SIGTERM);
  node.program->signal(signal);
  CHECK(node.program->finish().status == (signal == SIGKILL ? 128 + SIGKILL : 0));
  CHECK(job.written() < job.sent);
  CHECK(job.checkpointed() <= job.written());
  const auto next = job.start();
  CHECK(job.gets_all());
}

TEST_CASE("a paused node gives up partitions and takes them back, and loses no row") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  counted_trial job{*brokers};
  const served node{job};
  throttle(node, 5);
  job.add_rows(2000);
  REQUIRE(eventually([&] { return job.checkpointed() > 0; }));
  node.ask("pause", nothing);

  const auto other = job.start();
  REQUIRE(eventually([&] { return has_share(*node.program, 2) && job.written() >= 1000; }));
  other->signal(SIGTERM);
  CHECK(other->finish().status == 0);
  REQUIRE(eventually([&] { return has_share(*node.program, 4); }));
  job.add_rows(400);
  CHECK(job.written() < job.sent);

  throttle(node, 1000);
  node.ask("resume", nothing);
  CHECK(job.gets_all());
}

TEST_CASE("a throttled file resumes where its valve had cut it") {
  trial job{"sqlite", {"CREATE TABLE t (id INT PRIMARY KEY)"}};
  const served node{job};
  throttle(node, 5);
  for (int id = 0; id < 1000; ++id)
    job.send(0, insert("t", fmt::format(R"({{"id":"{}"}})", id)));
  REQUIRE(eventually([&] { return job.checkpointed() > 0; }));
  node.program->signal(SIGTERM);
  CHECK(node.program->finish().status == 0);
  CHECK(job.checkpointed() < 1000);
  CHECK(job.run_to_end().status == 0);
  CHECK(job.target.run("SELECT COUNT(*) FROM t") == lines{"1000"});
}

TEST_CASE("a comparison that the console began ends with a node that is killed") {
  if (!server("mariadb"))
    return;
  sourced_trial job{"mariadb", "CREATE TABLE t (id INT PRIMARY KEY)"};
  job.list_source();
  const served console{job, "console"};
  job.source.run("LOCK TABLES t WRITE");
  console.ask("verify", nothing);
  std::string child;
  for (const auto& thread :
       std::filesystem::directory_iterator{fmt::format("/proc/{}/task", console.program->id())})
    child += read_file(thread.path() / "children");
  // Stopped, it cannot end by itself.
  const pid_t id = std::stoi(child);
  REQUIRE(kill(id, SIGSTOP) == 0);

  console.program->signal(SIGKILL);
  const bool has_ended =
      eventually([&] { return read_file(fmt::format("/proc/{}/cmdline", id)).empty(); });
  if (!has_ended)
    kill(id, SIGKILL);
  CHECK(has_ended);
}

TEST_CASE("a bad edit is not saved, a good one is, and the running job takes neither") {
  trial job{"sqlite", {"CREATE TABLE t (id INT PRIMARY KEY)"}};
  job.settings = "# Ask Zed first.\r";
  const std::string file = job.write_job_file();
  const std::string text = read_file(file);
  const served node{std::make_unique<process>(lines{"run", file, "--http", "127.0.0.1:0"})};
  json draft = node.ask("job");
  json& rule = draft.at("form").at("rules").at(0);

  rule["where"] = "id >";
  const json refused = node.ask("job/save", draft);
  CHECK(refused.at("saved") == false);
  CHECK(refused.at("problems").at(0).at("part") == "rules.0");
  rule["where"] = "id > '${HOME}'";
  CHECK(node.send("job/save", draft).status == 409);
  rule["where"] = "id > 5";
  json astray = draft;
  astray.at("form").at("targets") = json::array({{{"name", "new"}, {"url", "sqlite:absent.db"}}});
  CHECK(node.ask("job/save", astray).at("saved") == false);
  CHECK(read_file(file) == text);
  job.send(0, insert("t", R"({"id":"1"})"));
  CHECK(eventually([&] { return job.rows("t") == lines{"1"}; }));

  CHECK(node.ask("job/save", draft).at("saved") == true);
  CHECK_THAT(read_file(file), mentions("where = \"id > 5\"") && mentions(job.settings));
  CHECK(read_file(file + ".bak") == text);
  CHECK_THAT(node.send("job/save", draft).body, mentions("the file has changed"));
  job.send(0, insert("t", R"({"id":"2"})"));
  CHECK(eventually([&] { return job.rows("t") == lines{"1", "2"}; }));
}

} // namespace
} // namespace penstock::test
