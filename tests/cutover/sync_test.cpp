#include "tests/cutover/pair_trial.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

pair_terms fares(bool colours, const std::string& rule = "") {
  return {.definitions = {"CREATE TABLE fare (id INT PRIMARY KEY, amt INT)"},
          .rules = {{"fare", rule}},
          .colours = colours};
}

TEST_CASE("L1: a write that comes back is not applied, even after a restart just before it") {
  if (!has_both_servers())
    return;
  // With both sides as owners, nothing but the colour tells an echo.
  const bool colours = GENERATE(true, false);
  pair_trial pair{fares(colours, colours ? "owner = 'both'" : "")};
  pair.run(pair.old_side);
  pair.run(pair.new_side);
  pair.new_side.feed->pause_at([](const logged_change& change) { return change.table == "fare"; });
  pair.old_side.data.run("INSERT INTO fare VALUES (1, 30)");
  REQUIRE(pair.catches_up(pair.old_side));
  REQUIRE(pair.catches_up(pair.new_side));
  pair.old_side.feed->pause();
  pair.old_side.data.run("UPDATE fare SET amt = 45");

  pair.new_side.node.reset();
  pair.new_side.feed->resume();
  pair.run(pair.new_side);
  REQUIRE(pair.catches_up(pair.new_side));
  CHECK(pair.new_side.feed->flush().rows == 1);
  CHECK(pair.old_side.rows("fare") == lines{"1|45"});

  pair.old_side.feed->resume();
  REQUIRE(pair.catches_up(pair.old_side));
  REQUIRE(pair.catches_up(pair.new_side));
  CHECK(pair.new_side.rows("fare") == lines{"1|45"});
  CHECK(pair.old_side.feed->flush().rows == 2);

  pair.new_side.data.run("INSERT INTO fare VALUES (2, 5)");
  REQUIRE(pair.catches_up(pair.new_side));
  CHECK(pair.old_side.rows("fare") == (colours ? lines{"1|45", "2|5"} : lines{"1|45"}));
}

TEST_CASE("L2: markers that are not captured are refused; then a conflict ends as its owner says") {
  if (!has_both_servers())
    return;
  const bool colours = GENERATE(true, false);
  pair_trial pair{fares(colours, "owner = 'old'")};
  pair.new_side.feed->capture_markers(false);
  pair.patience = "300ms";
  for (const std::string& command : colours ? lines{"check", "run"} : lines{"check"}) {
    const ending refused = pair.command(pair.new_side, command);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, mentions("a test marker did not come back"));
  }
  pair.new_side.feed->capture_markers(true);
  pair.patience = "60s";
  REQUIRE(pair.command(pair.new_side, "check").status == 0);

  pair.run(pair.old_side);
  pair.run(pair.new_side);
  pair.old_side.data.run("INSERT INTO fare VALUES (1, 30)");
  pair.old_side.data.run("UPDATE fare SET amt = 50");
  REQUIRE(pair.catches_up(pair.old_side));
  pair.new_side.data.run("UPDATE fare SET amt = 60");
  REQUIRE(pair.catches_up(pair.new_side));
  if (colours)
    CHECK(pair.new_side.node->logs("a conflict"));
  CHECK(pair.differences(pair.old_side) == lines{R"(different {"id":"1"})"});

  REQUIRE(pair.command(pair.old_side, "repair --known --apply").status == 0);
  REQUIRE(pair.catches_up(pair.new_side));
  CHECK(pair.old_side.rows("fare") == lines{"1|50"});
  CHECK(pair.new_side.rows("fare") == lines{"1|50"});
  CHECK(pair.old_side.feed->flush().rows == 2);
}

TEST_CASE("a write on the wrong side is found, and nothing overwrites the side that owns a row") {
  if (!has_both_servers())
    return;
  pair_trial pair;
  pair.old_side.data.run("INSERT INTO account VALUES (1, 0, 10), (2, 3, 20), (3, 0, 30)");
  pair.get_ready();
  pair.move("--percent 50");
  pair.old_side.data.run("UPDATE account SET n = -1 WHERE id = 1");
  pair.old_side.data.run("DELETE FROM account WHERE id = 3");
  pair.old_side.data.run("INSERT INTO account VALUES (4, 0, -1)");
  pair.new_side.data.run("UPDATE account SET n = -1 WHERE id = 2");
  REQUIRE(pair.catches_up(pair.old_side));
  REQUIRE(pair.catches_up(pair.new_side));
  const lines right{"1|0|10", "2|3|20", "3|0|30"};
  const lines wrong_on_old{"1|0|-1", "2|3|20", "4|0|-1"};
  CHECK(pair.old_side.rows() == wrong_on_old);
  CHECK(pair.differences(pair.old_side) == lines{R"(different {"id":"2"})"});
  CHECK(pair.differences(pair.new_side) ==
        lines{R"(different {"id":"1"})", R"(extra {"id":"4"})", R"(missing {"id":"3"})"});

  CHECK(pair.command(pair.old_side, "repair --apply").status == 0);
  CHECK(pair.new_side.rows() == right);
  pair.new_side.data.run("UPDATE account SET n = -1 WHERE id = 2");
  CHECK(pair.command(pair.old_side, "copy --replace").status == 0);
  CHECK(eventually([&] { return pair.new_side.rows() == right; }));

  pair.new_side.data.run("UPDATE account SET n = -1 WHERE id = 2");
  CHECK(pair.command(pair.new_side, "repair --apply").status == 0);
  CHECK(pair.old_side.rows() == right);

  for (const pair_side* side : {&pair.old_side, &pair.new_side}) {
    const ending rewound = pair.command(*side, "rewind --to-earliest --apply");
    CHECK(rewound.status == 2);
    CHECK_THAT(rewound.err, mentions("would go back before a cut-over"));
  }
}

TEST_CASE("a rewind does not skip the markers of a cut-over") {
  if (!has_both_servers())
    return;
  pair_trial pair;
  pair.old_side.data.run("INSERT INTO account VALUES (1, 0, 10)");
  pair.get_ready();
  pair.old_side.feed->pause_at_epoch(5); // Those of `committed`.
  pair.move();
  pair.old_side.node.reset();
  pair.old_side.feed->resume();
  pair.old_side.feed->flush();
  const ending rewound = pair.command(pair.old_side, "rewind --to-latest --apply");
  CHECK(rewound.status == 2);
  CHECK_THAT(rewound.err, mentions("would pass over the markers"));

  // Once they are passed it may, and the job still knows whose changes count.
  REQUIRE(pair.command(pair.old_side, "run --until-end").status == 0);
  REQUIRE(pair.command(pair.old_side, "rewind --to-latest --apply").status == 0);
  pair.old_side.data.run("UPDATE account SET n = -1");
  pair.old_side.feed->flush();
  REQUIRE(pair.command(pair.old_side, "run --until-end").status == 0);
  CHECK(pair.new_side.rows() == lines{"1|0|10"});
}

} // namespace
} // namespace penstock::test
