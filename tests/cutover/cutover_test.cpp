#include "tests/cutover/pair_trial.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

/// Nothing is on its way, and applying the last of it has caused nothing more.
void require_silence(pair_trial& pair) {
  for (pair_side* side : {&pair.old_side, &pair.new_side, &pair.old_side})
    REQUIRE(pair.catches_up(*side));
  const auto from_old = pair.old_side.feed->flush();
  const auto from_new = pair.new_side.feed->flush();
  REQUIRE(pair.catches_up(pair.new_side));
  REQUIRE(pair.catches_up(pair.old_side));
  CHECK(pair.old_side.feed->flush() == from_old);
  CHECK(pair.new_side.feed->flush() == from_new);
  CHECK(from_old.rows > 0);
}

void require_untouched(pair_trial& pair, const cutover_result& result, int status,
                       const std::string& cause) {
  CHECK(result.outcome == "refused");
  CHECK(result.status == status);
  CHECK_THAT(result.err, mentions(cause));
  CHECK_THAT(pair.trail(), !mentions("stopping"));
  CHECK(pair.take_hook_calls().empty());
}

TEST_CASE("users move by stages and back while they write, and no acknowledged write is lost") {
  const bool colours = GENERATE(false, true);
  const auto brokers = colours ? std::optional<std::string>{""} : server("kafka");
  if (!has_both_servers() || !brokers)
    return;
  pair_trial pair{
      {.old_engine = colours ? "mysql" : "mariadb", .colours = colours, .brokers = *brokers}};
  pair.get_ready();
  client users{pair};
  REQUIRE(users.writes(pair.old_side, 0));

  const cutover_result first = pair.move("--percent 50");
  CHECK(first.buckets == "main:0,main:1");
  CHECK(first.started);
  CHECK(first.paused_ms);
  CHECK(pair.trail() == whole_move);
  CHECK(pair.take_hook_calls() == lines{"stop old new main:0,main:1",
                                        "publish old new main:0,main:1",
                                        "resume old new main:0,main:1"});
  CHECK(pair.hook_epochs() == "2\n5\n5\n");
  CHECK(pair.owners(pair.old_side) == "new new old old");
  CHECK(pair.owners(pair.new_side) == "new new old old");
  REQUIRE(users.writes(pair.new_side, 1));
  REQUIRE(users.writes(pair.old_side, 2));

  const cutover_result rest = pair.move();
  CHECK(rest.buckets == "main:2,main:3");
  CHECK_FALSE(rest.started);
  REQUIRE(users.writes(pair.new_side, 3));

  CHECK(pair.move("--rollback --percent 25").buckets == "main:1,main:2,main:3");
  CHECK(pair.take_hook_calls().back() == "resume new old main:1,main:2,main:3");
  REQUIRE(users.writes(pair.old_side, 3));
  REQUIRE(users.writes(pair.new_side, 0));
  pair.move("--rollback");
  CHECK(pair.owners(pair.new_side) == all_old);
  REQUIRE(users.writes(pair.old_side, 0));

  users.stop_and_compare();
  require_silence(pair);
  CHECK(pair.differences(pair.old_side).empty());
}

TEST_CASE("a cut-over moves what it is asked to, and a dry run nothing") {
  if (!has_both_servers())
    return;
  pair_terms terms;
  for (const std::string table : {"bill", "fee", "setting"})
    terms.definitions.push_back("CREATE TABLE " + table + " (id INT PRIMARY KEY)");
  terms.rules.insert({{"bill", "unit = 'billing'"}, {"fee", "unit = 'billing'"}, {"setting", ""}});
  pair_trial pair{terms};
  pair.get_ready();
  // The buckets are billing:-1, main:-1, and main:0 to main:3.
  const cutover_result plan = pair.cutover("--dry-run --percent 75");
  CHECK(plan.status == 0);
  CHECK(plan.outcome == "planned");
  CHECK(plan.buckets == "main:0,main:1,main:2");
  CHECK_FALSE(plan.started);
  CHECK_THAT(pair.command(pair.old_side, "cutover --dry-run").out,
             mentions("would move 6 buckets to the new side: billing:-1 main:-1,0-3"));
  require_untouched(pair, pair.cutover("--tables *.bill"), 2, "fee, which moves with");
  require_untouched(pair, pair.cutover("--tables *.absent"), 2, "names no table");
  require_untouched(pair, pair.cutover("--allow seven"), 2, "a value of --allow");
  CHECK(pair.trail().empty());

  CHECK(pair.move("--allow 7,1001").buckets == "main:1,main:3");
  CHECK(pair.move("--tables *.bill,*.fee").buckets == "billing:-1");
  CHECK(pair.owners(pair.new_side) == "new old old new old new");
  pair.new_side.data.run("INSERT INTO bill VALUES (1)");
  pair.old_side.data.run("INSERT INTO setting VALUES (2)");
  require_silence(pair);
  CHECK(pair.old_side.rows("bill") == lines{"1"});
  CHECK(pair.new_side.rows("setting") == lines{"2"});

  const cutover_result again = pair.cutover("--allow 3");
  CHECK(again.status == 0);
  CHECK(again.outcome == "unchanged");
  CHECK(pair.trail() == whole_move + " " + whole_move);
  const std::string history = pair.command(pair.old_side, "cutover --history").out;
  CHECK_THAT(history, mentions("sealing"));
  CHECK_THAT(history, mentions("the new side owns billing:-1 main:1,3\n"));

  // With no trail it would take every bucket for the old side's.
  pair.old_side.data.run("DELETE FROM _penstock.cutovers WHERE job = '" + pair.old_side.job + "'");
  const cutover_result lost = pair.cutover("--rollback");
  CHECK(lost.status == 2);
  CHECK_THAT(lost.err, mentions("that its `_penstock.cutovers` lacks"));
}

TEST_CASE("the jobs must agree on the buckets, even if they rename another column") {
  if (!has_both_servers())
    return;
  pair_trial pair{{.rules = {{"account", "bucket = 'user_id % 4'\nrename = { n = 'total' }"}},
                   .reverse_rules = {{"account", "bucket = 'id % 4'\nrename = { total = 'n' }"}}}};
  pair.new_side.data.run("ALTER TABLE account RENAME COLUMN n TO total");
  REQUIRE(pair.command(pair.old_side, "check").status == 0);
  require_untouched(pair, pair.cutover(), 2, "different buckets");
}

TEST_CASE("no user moves while the reverse job could not bring the changes back") {
  if (!has_both_servers())
    return;
  const auto [renames, refusal] =
      GENERATE(std::pair{"n = 'total'", "has no column total"},
               std::pair{"n = 'user_id', user_id = 'n'", "not as and where"});
  pair_trial pair{
      {.reverse_rules = {
           {"account", std::string{"bucket = 'user_id % 4'\nrename = { "} + renames + " }"}}}};
  pair.get_ready();
  for (int id = 100; id < 120; ++id)
    pair.old_side.data.run("INSERT INTO account VALUES (" + std::to_string(id) + ", 1, 2)");
  REQUIRE(pair.catches_up(pair.old_side));
  require_untouched(pair, pair.cutover(), 2, refusal);
}

TEST_CASE("a cut-over needs a running job, a full comparison, and no row that differs or is held") {
  if (!has_both_servers())
    return;
  pair_trial pair;
  pair.old_side.data.run("INSERT INTO account VALUES (1, 1, 10)");
  REQUIRE(pair.command(pair.old_side, "check").status == 0);
  require_untouched(pair, pair.cutover(), 2, "is not running");
  pair.run(pair.old_side);
  REQUIRE(pair.catches_up(pair.old_side));
  require_untouched(pair, pair.cutover(), 2, "no comparison of all rows");

  pair.new_side.data.run("UPDATE account SET n = 0");
  REQUIRE(pair.differences(pair.old_side).size() == 1);
  require_untouched(pair, pair.cutover(), 1, "known to differ: 1");
  REQUIRE(pair.command(pair.old_side, "repair --known --apply").status == 0);

  // Each of these comes too late for the checks that are made while users write.
  const auto move_despite = [&](const std::function<void()>& mishap) {
    pair.hold("stop");
    const auto moving = pair.start_cutover("--allow 1");
    REQUIRE(pair.enters("stop"));
    mishap();
    pair.release("stop");
    const cutover_result result = pair.finish(*moving);
    CHECK(result.outcome == "aborted");
    CHECK(result.status == 1);
    REQUIRE(pair.owners(pair.old_side) == all_old);
    std::ignore = pair.take_hook_calls();
    return result.err;
  };
  pair.new_side.data.run("ALTER TABLE account ADD CONSTRAINT small CHECK (n < 100)");
  CHECK_THAT(move_despite([&] { pair.old_side.data.run("UPDATE account SET n = 100"); }),
             mentions("that are held: 1"));
  pair.old_side.data.run("UPDATE account SET n = 11");
  REQUIRE(pair.catches_up(pair.old_side));

  CHECK_THAT(move_despite([&] {
               pair.old_side.data.run("UPDATE account SET n = 12");
               REQUIRE(pair.catches_up(pair.old_side));
               pair.new_side.data.run("UPDATE account SET n = 0");
             }),
             mentions("that differ: 1"));
  REQUIRE(pair.command(pair.old_side, "repair --known --apply").status == 0);
  pair.move("--allow 1");
  CHECK(pair.new_side.rows() == lines{"1|1|12"});
}

TEST_CASE("X2: no id is issued twice, after a switch or after a rollback") {
  if (!has_both_servers())
    return;
  pair_trial pair{
      {.old_engine = GENERATE("mariadb", "mysql"),
       .definitions = {"CREATE TABLE ticket (id BIGINT AUTO_INCREMENT PRIMARY KEY, user_id INT)"},
       .rules = {{"ticket", "bucket = 'user_id % 4'"}}}};
  // The last two are used up, and the stream never shows the very last.
  const auto issue_three = [](pair_side& on) {
    const std::string insert = "INSERT INTO ticket (user_id) VALUES (1)";
    for (const std::string& sql :
         lines{insert, insert, "DELETE FROM ticket WHERE id = LAST_INSERT_ID()", "BEGIN", insert,
               "ROLLBACK"})
      on.data.run(sql);
  };
  issue_three(pair.old_side);
  pair.get_ready();
  require_untouched(pair, pair.cutover("--percent 50"), 2, "same AUTO_INCREMENT key");

  pair.move();
  issue_three(pair.new_side);
  CHECK(pair.new_side.rows("ticket") == lines{"1|1", "4|1"});
  CHECK_THAT(pair.cutover("--rollback --percent 50").err, mentions("same AUTO_INCREMENT key"));
  pair.move("--rollback");
  issue_three(pair.old_side);
  require_silence(pair);
  CHECK(pair.old_side.rows("ticket") == lines{"1|1", "4|1", "7|1"});
  CHECK(pair.new_side.rows("ticket") == lines{"1|1", "4|1", "7|1"});
}

} // namespace
} // namespace penstock::test
