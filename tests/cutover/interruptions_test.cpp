// Cut-overs that do not go as planned.
#include "tests/cutover/pair_trial.hpp"
#include "tests/support/catch.hpp"

#include <csignal>

namespace penstock::test {
namespace {

/// The epoch of a step's markers is its place in the trail.
constexpr int closing_epoch = 2;
constexpr int sealing_epoch = 4;

TEST_CASE("a hook that hangs after the decision is ended, and run again by the next cut-over") {
  if (!has_both_servers())
    return;
  pair_trial pair;
  pair.get_ready();
  pair.fail("publish");
  CHECK(pair.cutover().outcome == "failed");
  pair.hold("publish");
  pair.patience = "300ms";
  const cutover_result late = pair.cutover();
  CHECK(late.status == 3);
  CHECK_THAT(late.err, mentions("`patience` for a hook is over"));
  pair.release("publish");
  pair.patience = "60s";
  CHECK(pair.cutover().status == 0);
  CHECK(pair.trail().ends_with("committed done"));
  CHECK(pair.take_hook_calls().back() == "resume old new main:0,main:1,main:2,main:3");
}

TEST_CASE("a cut-over that is killed at any step is finished or aborted by the next") {
  if (!has_both_servers())
    return;
  pair_trial pair;
  pair.get_ready();
  client users{pair};
  std::string expected_trail;
  std::unique_ptr<process> victim;
  std::unique_ptr<connection> lock;
  const auto begin = [&] { victim = pair.start_cutover("--allow 0"); };
  const auto epoch_of = [&](int step) {
    return step + (expected_trail.empty() ? 0 : std::ranges::count(expected_trail, ' ') + 1);
  };
  const auto wait_at = [&](int step) {
    pair.old_side.feed->pause_at_epoch(epoch_of(step));
    begin();
    REQUIRE(eventually([&] { return pair.old_side.feed->is_waiting(); }));
  };
  const auto shows = [&](pair_side& on, const std::string& owner) {
    return eventually([&] { return pair.owners(on).starts_with(owner); });
  };
  // `views` are what the old and the new side then say of the bucket.
  const auto kill_and_recover = [&](const std::string& steps, const lines& views,
                                    const std::string& recovery) {
    CAPTURE(steps, views);
    expected_trail += (expected_trail.empty() ? "" : " ") + steps;
    REQUIRE(pair.reaches(expected_trail));
    victim->signal(SIGKILL);
    REQUIRE(pair.finish(*victim).status == 128 + SIGKILL);
    lock.reset();
    pair.old_side.feed->resume();
    for (const char* hook : {"stop", "publish", "resume"})
      pair.release(hook);
    CHECK(pair.owners(pair.old_side) == views[0] + " old old old");
    CHECK(pair.owners(pair.new_side) == views[1] + " old old old");
    REQUIRE(users.writes(pair.old_side, 1));
    std::ignore = pair.take_hook_calls();

    const bool moves = recovery.ends_with("done");
    const cutover_result next = pair.cutover(moves ? "--allow 0" : "--percent 0");
    REQUIRE(next.status == 0);
    expected_trail += " " + recovery;
    REQUIRE(pair.trail() == expected_trail);
    pair_side& owner = moves ? pair.new_side : pair.old_side;
    CHECK(pair.owners(pair.old_side) == owner.name + " old old old");
    CHECK(pair.owners(pair.new_side) == owner.name + " old old old");
    const std::string variables = " old " + owner.name + " main:0";
    CHECK(pair.take_hook_calls() ==
          (steps == "begun" ? lines{} : lines{"publish" + variables, "resume" + variables}));
    REQUIRE(users.writes(owner, 0));
    if (moves) {
      pair.move("--rollback");
      expected_trail += " " + whole_move;
      std::ignore = pair.take_hook_calls();
    }
  };
  const std::string committed = "begun stopping draining sealing committed";

  wait_at(1);
  REQUIRE(shows(pair.new_side, "old"));
  REQUIRE(pair.catches_up(pair.new_side)); // The job that it has started must outlive it.
  kill_and_recover("begun", {"old", "old"}, "aborted");

  pair.hold("stop");
  begin();
  REQUIRE(pair.enters("stop"));
  kill_and_recover("begun stopping", {"old", "old"}, "aborting aborted");

  wait_at(closing_epoch);
  kill_and_recover("begun stopping draining", {"none", "old"}, "aborting aborted");

  wait_at(sealing_epoch);
  kill_and_recover("begun stopping draining sealing", {"none", "old"}, "aborting aborted");

  wait_at(closing_epoch);
  REQUIRE(pair.reaches("draining"));
  lock = pair.lock_bucket(pair.old_side, 0);
  victim->signal(SIGTERM);
  kill_and_recover("begun stopping draining aborting", {"none", "old"}, "aborting aborted");

  pair.fail("stop");
  pair.hold("resume");
  begin();
  REQUIRE(pair.enters("resume"));
  kill_and_recover("begun stopping aborting", {"old", "old"}, "aborting aborted");

  wait_at(sealing_epoch);
  lock = pair.lock_bucket(pair.old_side, 0);
  pair.old_side.feed->resume();
  kill_and_recover(committed, {"none", "old"}, "committed done");

  // The side that closes hears first, so that it knows the other's echoes for what they are.
  lock = pair.lock_bucket(pair.new_side, 0);
  begin();
  REQUIRE(shows(pair.old_side, "new"));
  kill_and_recover(committed, {"new", "old"}, "committed done");

  pair.hold("publish");
  begin();
  REQUIRE(pair.enters("publish"));
  REQUIRE(users.writes(pair.new_side, 0));
  kill_and_recover(committed, {"new", "new"}, "committed done");

  users.stop_and_compare();
}

TEST_CASE("past its budget, a cut-over reopens the old side") {
  if (!has_both_servers())
    return;
  pair_trial pair;
  pair.get_ready();
  client users{pair};
  pair.budget = "1s";
  const auto require_abort = [&] {
    const cutover_result result = pair.cutover("--allow 0");
    REQUIRE(result.outcome == "aborted");
    CHECK(result.status == 3);
    CHECK_THAT(result.err, mentions("the time of `budget` is over"));
    CHECK(result.paused_ms.value() >= 1000);
    CHECK(pair.owners(pair.old_side) == all_old);
    CHECK(pair.owners(pair.new_side) == all_old);
    CHECK(pair.take_hook_calls().back() == "resume old old main:0");
    REQUIRE(users.writes(pair.old_side, 0));
    return result.paused_ms.value();
  };

  pair.old_side.feed->pause_at_epoch(closing_epoch);
  require_abort();
  pair.old_side.feed->resume();

  pair.hold("stop");
  require_abort();
  pair.release("stop");

  // The bucket's other writers queue behind the attempt to close it.
  auto long_write = pair.lock_bucket(pair.old_side, 0);
  CHECK(require_abort() < 5000);
  long_write.reset();

  // The other engine limits that wait in a way of its own.
  pair.budget = "60s";
  pair.move("--allow 0");
  pair.budget = "1s";
  long_write = pair.lock_bucket(pair.new_side, 0);
  const cutover_result back = pair.cutover("--rollback");
  CHECK(back.outcome == "aborted");
  CHECK_THAT(back.err, mentions("the time of `budget` is over"));
  CHECK(back.paused_ms.value() < 5000);
  long_write.reset();
  REQUIRE(users.writes(pair.new_side, 0));
  users.stop_and_compare();
}

TEST_CASE("a write to a moving bucket after the marker aborts the move, and survives") {
  if (!has_both_servers())
    return;
  pair_trial pair;
  pair.old_side.data.run("INSERT INTO account VALUES (1, 0, 10)");
  pair.get_ready();
  // It is made once the rows have been compared, so only the second marker can show it.
  pair.old_side.feed->pause_at_epoch(closing_epoch);
  const auto moving = pair.start_cutover();
  REQUIRE(pair.reaches("draining"));
  const auto in_the_way = pair.old_side.data.connect();
  in_the_way->begin({});
  in_the_way->run({"SELECT 1 FROM _penstock.markers WHERE job = '" + pair.old_side.job +
                   "' AND side = 'old' AND slot = 0 LOCK IN SHARE MODE"});
  pair.old_side.feed->resume();
  REQUIRE(pair.reaches("sealing"));
  pair.old_side.data.run("UPDATE account SET n = 11");
  in_the_way->rollback();

  const cutover_result result = pair.finish(*moving);
  CHECK(result.outcome == "aborted");
  CHECK_THAT(result.err, mentions("written after it had been paused"));
  REQUIRE(pair.owners(pair.old_side) == all_old);
  pair.move();
  CHECK(pair.old_side.rows() == lines{"1|0|11"});
  CHECK(pair.new_side.rows() == lines{"1|0|11"});
}

TEST_CASE("a forced rollback applies what the stream has while the new side is down") {
  const bool reverse_runs = GENERATE(true, false);
  const auto brokers = reverse_runs ? server("kafka") : std::optional<std::string>{""};
  if (!has_both_servers() || !brokers)
    return;
  pair_trial pair{{.partitions = reverse_runs ? 2 : 32, .brokers = *brokers, .has_relay = true}};
  pair.old_side.data.run("INSERT INTO account VALUES (1, 1, 10), (2, 2, 20)");
  pair.get_ready();
  pair.move();
  if (!reverse_runs)
    pair.end_started_jobs();
  pair.new_side.data.run("UPDATE account SET n = 11 WHERE id = 1");
  pair.new_side.feed->pause();
  const std::int64_t published = pair.new_side.feed->flush().messages;
  pair.new_side.data.run("UPDATE account SET n = 21 WHERE id = 2");
  pair.gate->set_down(true);

  CHECK(pair.cutover("--rollback").outcome != "moved");
  const cutover_result forced = pair.move("--rollback --force");
  CHECK(forced.last_safe == published);
  CHECK(forced.started.has_value() != reverse_runs);
  CHECK_THAT(forced.err, mentions("the new side is not closed"));
  CHECK(pair.owners(pair.old_side) == all_old);
  CHECK(pair.old_side.rows() == lines{"1|1|11", "2|2|20"});

  // What comes late must not undo the old side's new writes.
  pair.old_side.data.run("UPDATE account SET n = 22 WHERE id = 2");
  pair.new_side.data.run("INSERT INTO account VALUES (3, 3, 30)");
  pair.new_side.feed->resume();
  if (!reverse_runs) { // A node that reads files ends when it is fenced.
    pair.end_started_jobs();
    pair.new_side.feed->flush();
    REQUIRE(pair.command(pair.new_side, "run --until-end --sources-down").status == 0);
  }
  REQUIRE(pair.catches_up(pair.new_side));
  CHECK(pair.old_side.rows() == lines{"1|1|11", "2|2|22"});

  // Every partition of the forward job must have heard that the old side's writes count again.
  std::string insert = "INSERT INTO account VALUES (4, 0, 0)";
  for (int id = 5; id < 200; ++id)
    insert += ", (" + std::to_string(id) + ", 0, 0)";
  pair.old_side.data.run(insert);

  pair.gate->set_down(false);
  CHECK(pair.cutover("--rollback").status == 0);
  CHECK(pair.owners(pair.new_side) == all_old);
  REQUIRE(pair.catches_up(pair.old_side));
  CHECK_THAT(pair.cutover().err, mentions("no comparison of all rows"));
  CHECK(pair.differences(pair.old_side) == lines{R"(extra {"id":"3"})"});
}

} // namespace
} // namespace penstock::test
