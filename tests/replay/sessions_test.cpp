// Sessions of `replay run` that are killed, or that wait for each other.
#include "tests/rig/replay_trial.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock::test {
namespace {

using nlohmann::json;

void kill_sleeper(database& side) {
  lines sessions;
  REQUIRE(eventually([&] {
    sessions = side.run(fmt::format("SELECT id FROM information_schema.processlist WHERE db = '{}' "
                                    "AND info LIKE 'SELECT SLEEP%'",
                                    side.name()));
    return !sessions.empty();
  }));
  side.run("KILL " + sessions.at(0));
}

TEST_CASE("a session that was killed goes on read-only, and its results are no longer compared") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  job.old_side.run("CREATE TABLE t AS SELECT 0 AS seconds");
  job.new_side.run("CREATE TABLE t AS SELECT 3600 AS seconds");
  job.on_both(
      "CREATE FUNCTION wipe() RETURNS INT READS SQL DATA BEGIN DELETE FROM t; RETURN 1; END");
  job.on_both("CREATE TABLE same AS SELECT 1 AS n");
  for (const char* sql : {"SELECT n AS earlier FROM same", "SELECT SLEEP(seconds) FROM t",
                          "SELECT wipe()", "SELECT n AS later FROM same"})
    job.log(sql);
  job.parse();
  process round{job.words_for("replay run", {job.capture, "--on", "old,new", "--hash", "--allow",
                                             "routines", "--timeout", "10m"})};
  kill_sleeper(job.new_side);
  REQUIRE(round.finish().status == 0);
  CHECK(job.new_side.run("SELECT seconds FROM t") == lines{"3600"});

  const json found = job.report();
  const json& by_text = found.at("by_text");
  CHECK(found.at("lists").at("incompatible").empty());
  CHECK(by_text.at("select sleep(seconds) from t").at("new_side").at("aborted") == 1);
  CHECK(by_text.at("select n as earlier from same").at("compared") == 1);
  CHECK(by_text.at("select n as later from same").at("not_comparable") == 1);
}

TEST_CASE("a session with a full queue does not keep back the statement that it waits for") {
  if (!has_replay_servers())
    return;
  replay_trial job;
  job.new_side.run("CREATE TABLE t (id INT)");
  job.new_side.run("CREATE PROCEDURE await_row() WHILE NOT EXISTS (SELECT 1 FROM t) DO "
                   "DO SLEEP(0.01); END WHILE");
  job.log("CALL await_row()", 1);
  const std::string megabyte(std::size_t{1} << 20U, ' ');
  for (int count = 0; count < 40; ++count)
    job.log("SELECT" + megabyte + "1", 1);
  job.log("INSERT INTO t VALUES (1)", 2);
  job.parse();
  job.settings = "[replay]\ndisposable = ['new']";
  REQUIRE(job.command("replay run", {job.capture, "--on", "new", "--speed", "max", "--writes",
                                     "--allow", "routines", "--timeout", "50s"})
              .status == 0);
  const json waiter = job.report().at("by_text").at("call await_row()").at("new_side");
  CHECK(waiter.at("timeouts") == 0);
  CHECK(waiter.at("errors") == 0);
}

} // namespace
} // namespace penstock::test
