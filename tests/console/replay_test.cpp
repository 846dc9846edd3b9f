// A replay's pages, by themselves and in the console.
#include "tests/browser/browser.hpp"
#include "tests/rig/replay_trial.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

const std::string markup = "</script><img src=x onerror=document.title=1>";

/// Two rounds. The first has a different result, an incompatibility, and a statement that is fine.
void play_rounds(replay_trial& job) {
  job.on_both("CREATE TABLE orders (id INT PRIMARY KEY, state CHAR(3))");
  job.old_side.run("INSERT INTO orders VALUES (1, 'old')");
  job.new_side.run("INSERT INTO orders VALUES (1, 'new')");
  job.old_side.run("CREATE TABLE users (id INT)");
  job.folder.write("owners.csv",
                   "table,group,owner\norders,sales,checkout\nusers,people,=accounts\n");
  job.settings = "[replay]\nowners = 'owners.csv'";
  job.log("SELECT state FROM orders");
  job.log("SELECT '" + markup + "' AS `" + markup + "` FROM users");
  job.log("SELECT 1");
  job.parse();
  job.play({"--hash", "--label", "monday"});
  job.new_side.run("UPDATE orders SET state = 'old'");
  job.log("SELECT state FROM orders");
  job.parse();
  job.play({"--hash", "--label", "tuesday"});
}

TEST_CASE("a report's page filters its statements, and their text stays text, as in its CSV") {
  if (!has_replay_servers() || !has_browser())
    return;
  replay_trial job;
  play_rounds(job);
  const std::string file = job.folder.path() / "report";
  CHECK(job.command("replay report", {"--round", "monday", "--floor-ms", "100000", "--html",
                                      file + ".html", "--csv", file + ".csv"})
            .status == 1);
  CHECK_THAT(read_file(file + ".csv"), mentions(",incompatible,people,'=accounts,"));
  CHECK_THAT(job.command("replay report", {"--csv", job.capture}).err,
             mentions("it is left as it is"));
  CHECK(job.report({"--round", "monday", "--owner", "checkout"}).at("sql_ids") == 1);

  browser page;
  page.open("file://" + file + ".html");
  page.await_figure("matches", "3 of 3 SQL ids");
  page.click("//*[@id = 'statements']/details[1]/summary");
  page.await_text("SELECT '" + markup + "'");
  page.await_text("error 1146");
  CHECK(page.evaluate("return document.images.length") == 0);
  CHECK(page.fits("replay-report"));
  page.type("Search", "STATE orders");
  page.await_figure("matches", "1 of 3 SQL ids");
  page.choose("Show", "incompatible");
  page.await_figure("matches", "0 of 3 SQL ids");
}

TEST_CASE(
    "the trends have a chart for each statement and a view for each owner, in the console too") {
  if (!has_replay_servers() || !has_browser())
    return;
  replay_trial job;
  play_rounds(job);
  const std::string file = job.folder.path() / "trends";
  const ending end = job.command(
      "replay compare", {"--floor-ms", "100000", "--html", file + ".html", "--csv", file + ".csv"});
  CHECK_THAT(end.out,
             mentions("3 SQL ids over 2 rounds: 0 regressed, 0 open, 2 not seen, 1 fixed, 0 ok"));
  CHECK_THAT(read_file(file + ".csv"),
             mentions("round tuesday.verdict") && mentions(",not_seen,,,\n"));
  browser page;
  page.open("file://" + file + ".html");
  page.choose("Owner", "checkout");
  page.await_figure("matches", "1 of 3 SQL ids");
  page.await_text("fixed", "//*[@id = 'statements']");
  CHECK(page.evaluate("return document.querySelector('.trend').ariaLabel") == "different, ok");

  const served console{
      std::make_unique<process>(job.words_for("console", {"--http", "127.0.0.1:0"}))};
  CHECK(console.fetch("/api/replay").status == 401);
  page.sign_in(console);
  page.press("Replay");
  page.await_figure("matches", "3 of 3 SQL ids");
  page.await_text(markup);
  CHECK(page.fits("replay-trends"));
}

} // namespace
} // namespace penstock::test
