// From a real server's logs to a fixed index.
#include "replay/log_lines.hpp"
#include "tests/replay/digest.hpp"
#include "tests/rig/replay_trial.hpp"
#include "tests/support/catch.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

namespace penstock::test {
namespace {

using nlohmann::json;

const std::string incompatible = "select q.n from notes, lateral(select notes.id + ? as n) as q";
const std::string indexed = "select count(*) from orders where user_id = ?";
const std::string changed = "select body from notes where id = ?";

const lines awkward{"SELECT body\n  FROM notes -- it's a comment; with \"quotes\"\n WHERE id = 1",
                    "/* app:checkout */ select `body` from `notes` where id=2",
                    "SELECT id FROM notes WHERE body IN ('a;b', 'it''s', 'c:\\\\', '# no comment')",
                    "SELECT id FROM notes WHERE body IN ('日本語\n\t\t  5 Query\tDROP')",
                    "SELECT id FROM notes WHERE body IN (_utf8mb4'x')",
                    "SELECT id FROM notes ORDER BY id LIMIT 1",
                    "SELECT id FROM notes ORDER BY id ASC LIMIT 1, 1",
                    "SELECT /*!40001 SQL_NO_CACHE */ COUNT(*), HEX(x'00ff'), -1.5 FROM notes",
                    "INSERT INTO notes VALUES (8, 'eight'), (9, NULL)",
                    "DELETE FROM notes WHERE id > 7",
                    "SET @wanted = 1",
                    "PREPARE s FROM 'SELECT id AS prepared FROM notes WHERE id = ?'",
                    "EXECUTE s USING @wanted",
                    "DEALLOCATE PREPARE s"};

/// Has the server write one of its logs to a file, for the length of the scope.
class server_log {
public:
  server_log(database& side, std::string name, const std::filesystem::path& file)
      : side_{&side}, name_{std::move(name)} {
    side.run(fmt::format("SET GLOBAL {0}_file = '{1}', GLOBAL {0} = 1, GLOBAL long_query_time = 0",
                         name_, file.string()));
  }
  server_log(const server_log&) = delete;
  server_log& operator=(const server_log&) = delete;
  ~server_log() {
    side_->run(fmt::format(
        "SET GLOBAL {0} = 0, GLOBAL {0}_file = DEFAULT, GLOBAL long_query_time = DEFAULT", name_));
  }

private:
  database* side_;
  std::string name_;
};

void sysbench(const database& side, const lines& more) {
  const endpoint at = side.address();
  lines words{"--db-driver=mysql",
              "--mysql-host=" + at.host,
              fmt::format("--mysql-port={}", at.port.value()),
              "--mysql-user=" + at.user,
              "--mysql-password=" + at.password,
              "--mysql-db=" + side.name(),
              "--tables=2",
              "--table-size=1000",
              "--events=25",
              "--time=0",
              "oltp_read_write"};
  words.insert(words.end(), more.begin(), more.end());
  const ending end = process{words, {}, tool("sysbench")}.finish();
  CAPTURE(end.out, end.err);
  REQUIRE(end.status == 0);
}

void succeed(replay_trial& job, const std::string& command, const lines& rest = {}) {
  const ending end = job.command(command, rest);
  CAPTURE(command, end.out, end.err);
  REQUIRE(end.status == 0);
}

json parse(const replay_trial& job, const std::filesystem::path& log) {
  const ending end =
      process{{"replay", "parse", log, "--out", job.capture, "--json", "--top", "1000"}}.finish();
  CAPTURE(end.err);
  REQUIRE(end.status == 0);
  json summary = json::parse(end.out);
  CHECK(summary.at("lines_not_understood") == 0);
  return summary;
}

void require_explained(const digest_comparison& digest) {
  const lines unexplained = digest.compare().unexplained;
  CAPTURE(unexplained);
  CHECK(unexplained.empty());
}

/// The server may have other clients. Each of ours names its database as it begins.
std::string own_sessions(const std::string& log, const std::string& database) {
  std::set<std::uint64_t> own{0};
  std::uint64_t thread = 0;
  std::string kept;
  for (const std::string& line : lines(absl::StrSplit(log, '\n'))) {
    if (const auto heading = read_general_heading(line); heading && !heading->time.empty())
      thread = heading->thread;
    if (line.find(database) != std::string::npos)
      own.insert(thread);
    if (own.contains(thread))
      kept.append(line).append("\n");
  }
  return kept;
}

void fill(replay_trial& job) {
  sysbench(job.old_side, {"prepare"});
  job.old_side.run("CREATE TABLE notes (id INT PRIMARY KEY, body VARCHAR(40))");
  job.old_side.run("INSERT INTO notes VALUES (1, 'one'), (2, 'two')");
  job.old_side.run("CREATE TABLE orders (id INT PRIMARY KEY, user_id INT, KEY user_id (user_id))");
  job.old_side.run("INSERT INTO orders SELECT a.id * 1000 + b.id, a.id * 1000 + b.id FROM sbtest1 "
                   "a, sbtest1 b WHERE a.id <= 400");
}

void work(replay_trial& job) {
  sysbench(job.old_side, {"--db-ps-mode=auto", "run"});
  sysbench(job.old_side, {"--db-ps-mode=disable", "run"});
  const auto session = job.old_side.connect();
  for (const std::string& sql : awkward)
    session->run({sql});
  for (int user = 1001; user <= 1060; ++user)
    session->run({fmt::format("SELECT COUNT(*) FROM orders WHERE user_id = {}", user)});
  session->run({"SELECT q.n FROM notes, LATERAL (SELECT notes.id + 1 AS n) AS q"});
}

TEST_CASE("planted faults head their lists, and the next round shows the index fixed", "[story]") {
  if (!has_replay_servers() || !tool("sysbench") || !tool("pt-query-digest"))
    return;
  replay_trial job;
  fill(job);
  const auto log = job.folder.path() / "production.log";
  {
    const server_log recording{job.old_side, "general_log", log};
    work(job);
  }
  job.folder.write("production.log", own_sessions(read_file(log), job.old_side.name()));
  CHECK(parse(job, log).at("statements") > 1000);
  digest_comparison digest;
  digest.read(log, "genlog");
  require_explained(digest);

  succeed(job, "schema create", {"--apply"});
  succeed(job, "copy");
  job.new_side.run("ALTER TABLE orders DROP KEY user_id");
  job.new_side.run("UPDATE notes SET body = 'tWo' WHERE id = 2");
  job.play({"--hash", "--label", "first"});
  const json first = job.report();
  const auto id_of = [&](const std::string& text) {
    return first.at("by_text").at(text).at("sql_id");
  };
  CHECK(first.at("exit_status") == 1);
  CHECK(first.at("lists").at("incompatible") == json{id_of(incompatible)});
  CHECK(first.at("lists").at("different") == json{id_of(changed)});
  CHECK(first.at("lists").at("slower").at(0) == id_of(indexed));
  CHECK_THAT(first.at("by_text").at(indexed).at("new_side").at("slowest").at("detail"),
             mentions("type=ALL"));
  CHECK(first.at("by_text").at("select c from sbtest1 where id = ?").at("compared") > 100);

  // The next day's log has neither of the other two.
  job.new_side.run("ALTER TABLE orders ADD KEY user_id (user_id)");
  for (int user = 1001; user <= 1600; ++user)
    job.log(fmt::format("SELECT COUNT(*) FROM orders WHERE user_id = {}", user));
  job.parse();
  job.play({"--hash", "--label", "second"});
  // Half of what the scan added, so that the machine's speed does not matter.
  const json& slow = first.at("by_text").at(indexed);
  const double floor_ms =
      slow.at("added_us").get<double>() / slow.at("new_side").at("runs").get<double>() / 2000;
  const ending compared =
      job.command("replay compare", {"--floor-ms", std::to_string(floor_ms), "--json"});
  CHECK(compared.status == 3);
  std::map<json, json> standings;
  for (const json& each : json::parse(compared.out).value("statements", json()))
    standings[each.at("text")] = each.at("standing");
  CHECK(standings.at(indexed) == "fixed");
  CHECK(standings.at(incompatible) == "not_seen");
  CHECK(standings.at(changed) == "not_seen");
}

TEST_CASE("each server's general and slow log give the same statements, whose writes replay",
          "[story]") {
  if (!has_replay_servers() || !tool("sysbench"))
    return;
  const bool is_from_mysql = GENERATE(true, false);
  replay_trial job{is_from_mysql ? "mysql" : "mariadb", is_from_mysql ? "mariadb" : "mysql"};
  sysbench(job.old_side, {"prepare"});
  succeed(job, "schema create", {"--apply"});
  succeed(job, "copy");
  {
    const server_log general{job.old_side, "general_log", job.folder.path() / "general"};
    const server_log slow{job.old_side, "slow_query_log", job.folder.path() / "slow"};
    sysbench(job.old_side, {"run"});
  }
  const auto counts_in = [&](const char* name) {
    std::map<json, json> counts;
    for (const json& each : parse(job, job.folder.path() / name).value("templates", json()))
      if (each.at("tables").dump().starts_with(R"(["sbtest)"))
        counts[each.at("sql_id")] = each.at("statements");
    return counts;
  };
  const auto slow = counts_in("slow");
  CHECK(slow.size() >= 16);
  CHECK(counts_in("general") == slow);

  CHECK(job.command("verify").status == 1);
  job.settings = "[replay]\ndisposable = ['new']";
  succeed(job, "replay run", {job.capture, "--on", "new", "--writes", "--speed", "3"});
  succeed(job, "verify");
}

TEST_CASE("Percona Toolkit's sample logs are grouped as pt-query-digest groups them") {
  const auto folder = sample("percona-toolkit");
  if (!folder || !tool("pt-query-digest"))
    return;
  digest_comparison digest;
  for (const auto& [part, type] :
       {std::pair{"genlogs", "genlog"}, std::pair{"slowlogs", "slowlog"}})
    for (const auto& each : std::filesystem::directory_iterator{*folder / part})
      if (each.path().extension() != ".gz") // It cannot read those.
        digest.read(each.path(), type);
  CHECK(digest.theirs.size() > 200);
  require_explained(digest);
}

} // namespace
} // namespace penstock::test
