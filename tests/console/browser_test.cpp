// The console, as an operator uses it.
#include "tests/browser/browser.hpp"
#include "tests/rig/kafka_trial.hpp"
#include "tests/rig/sourced_trial.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

#include <csignal>

namespace penstock::test {
namespace {

std::string held_card(int id) {
  return fmt::format("//section[contains(@class, 'held')][h3//code = '{}']", id);
}

TEST_CASE("an operator signs in, pauses, throttles and resumes, and sees the lag rise and fall") {
  const auto brokers = server("kafka");
  if (!brokers || !has_browser())
    return;
  kafka_trial job{*brokers, "sqlite"};
  job.move_everyone();
  const served node{job};
  browser page;
  page.open(node.url());
  page.type("Token", "not-the-token");
  page.press("Open");
  page.await_text("That token is wrong.");
  CHECK(page.fits("sign-in"));
  page.type("Token", node.token);
  page.press("Open");
  page.await_figure("job-name", job.target.name());
  page.await_figure("lag", "0");

  page.press("Pause");
  page.await_figure("verdict", "Stuck: this node is paused");
  for (int round = 0; round < 4; ++round)
    job.move_everyone();
  page.await_figure("lag", "800");
  page.await_text("stuck", "//*[@id = 'stage-intake']");
  CHECK(page.fits("overview"));
  CHECK(job.checkpointed() == kafka_trial::seats);

  page.type("Messages a second", "2");
  page.press("Throttle");
  REQUIRE(node.measures("penstock_throttle_messages_per_second 2"));
  page.press("Resume");
  page.await_figure("verdict", "Behind: this node is throttled to 2 messages a second");
  page.await_text("bottleneck", "//*[@id = 'stage-intake']");

  page.type("Messages a second", "");
  page.press("Throttle");
  page.await_figure("lag", "0");
  page.await_text("Flowing");
  CHECK(eventually([&] { return job.is_right(); }));
  CHECK(page.evaluate("return performance.getEntriesByType('resource').map(({ name }) => name)"
                      ".filter((name) => !name.startsWith(location.origin));") == json::array());

  node.program->signal(SIGTERM);
  CHECK(node.program->finish().status == 0);
  page.await_text("The process does not answer");
}

TEST_CASE("an operator sees held rows beside their blockers, retries one and drops the other") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb") || !has_browser())
    return;
  kafka_trial job{*brokers, "mariadb"};
  job.target.run("INSERT INTO seat VALUES (71, 1), (72, 2)");
  job.seat(0, 11, 1);
  job.seat(1, 12, 2);
  const served node{job};
  browser page;
  page.sign_in(node);
  page.await_figure("rows-held", "2");
  page.press("Held rows");
  page.await_text("id\t11\t71", held_card(11));
  page.await_text("id\t12\t72", held_card(12));
  CHECK(page.fits("held"));

  page.press("Drop", held_card(11));
  page.answer_question(false);
  job.target.run("DELETE FROM seat WHERE id = 71");
  page.press("Retry all");
  page.await_text("Written: "); // The node's own retry may have come first.
  page.await_figure("held-summary", "Rows shown: 1.");
  CHECK(job.rows("seat") == lines{"11|1", "72|2"});

  page.press("Drop", held_card(12));
  page.answer_question(true);
  page.await_text("Dropped: 1");
  page.await_figure("held-summary", "No rows are held.");
  CHECK(job.rows("seat") == lines{"11|1", "72|2"});
  CHECK(job.status().at("rows_held") == 0);
}

TEST_CASE("verify shows a planted difference, and markup in rows and names stays text") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb") || !has_browser())
    return;
  const std::string table = "<img src=t onerror=window['ran']=1>";
  const std::string column = "<script>ran=2</script><img src=c onerror=ran=2>";
  const std::string value = "<script>ran=3</script><img src=v onerror=ran=3>";
  sourced_trial job{"mariadb",
                    fmt::format("CREATE TABLE `{}` (id VARCHAR(60) PRIMARY KEY, `{}` VARCHAR(60) "
                                "UNIQUE)",
                                table, column)};
  topic stream{*brokers, 1};
  job.input = fmt::format("brokers = '{}'\ntopics = ['{}']", *brokers, stream.name());
  job.list_source();
  const auto put = [&](database& side, const std::string& words) {
    side.run(fmt::format("INSERT INTO `{}` VALUES ('{}', '{}')", table, value, words));
  };
  put(job.source, "as it should be");
  put(job.target, value);
  const served node{job};
  browser page;
  const auto shows_as_text = [&](const std::string& name, const std::string& within) {
    for (const std::string& markup : {table, column, value})
      page.await_text(markup, within);
    CHECK(page.evaluate("return document.querySelectorAll('main img, main script').length;") == 0);
    CHECK(page.evaluate("return window.ran ?? 0;") == 0);
    CHECK(page.fits(name));
  };

  page.sign_in(node, "#verify");
  page.press("Compare all rows");
  page.await_text("different", "//*[@id = 'comparison']");
  shows_as_text("verify", "//section[h2 = 'Differences: 1']");
  page.press("Overview");
  page.await_figure("differences", "1");

  stream.send(0, job.from_source(insert(table, json{{"id", "2"}, {column, value}}.dump())));
  stream.flush();
  page.press("Held rows");
  shows_as_text("held-markup", held_card(2));

  page.press("Job");
  page.press("Preview");
  shows_as_text("job-running", "//*[@id = 'shown']");
}

TEST_CASE("a job is built and saved in the editor, from no file, and then runs") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb") || !has_browser())
    return;
  database source{"mariadb"};
  database target{"mariadb"};
  source.run("CREATE TABLE card (id INT PRIMARY KEY, number VARCHAR(20))");
  topic stream{*brokers, 1};
  std::string message = insert("card", R"({"id":"1","number":"4000123412349876"})");
  stream.send(0, message.replace(message.find("shop"), 4, source.name()));
  stream.flush();
  const scratch_folder folder;
  const std::string file = folder.path() / "job.toml";
  const served editor{std::make_unique<process>(lines{"console", file, "--http", "127.0.0.1:0"})};

  browser page;
  page.sign_in(editor, "#job");
  page.press("Save");
  page.await_text("Not saved.");
  CHECK(page.fits("job-empty"));
  CHECK_FALSE(std::filesystem::exists(file));

  page.type("Name, which", target.name());
  page.press("Read from Kafka");
  page.type("Brokers", *brokers);
  page.press("Add a source");
  page.type("URL", source.url(), "//*[@id = 'sources']");
  page.press("Add a target");
  page.type("URL", target.url(), "//*[@id = 'targets']");
  page.press("Look at the servers");
  page.click(fmt::format("//label[starts-with(., '{}')]/input", stream.name()));
  page.choose("Add tables that were found", source.name() + ".card");
  page.type("To", target.name() + ".card", "//fieldset[legend = 'Rule 1']");
  page.choose("Add a filter", "Mask a column");
  page.type("Mask a column", "number");
  page.choose("How", "last4");
  page.press("Missing tables");
  page.press("Create them");
  page.await_text("Tables created: 1");
  page.press("Preview");
  page.await_text("****9876", "//*[@id = 'shown']");
  page.press("Check");
  page.await_text("Ready to run.");
  CHECK(page.fits("job"));
  page.press("Save");
  page.await_text("Saved " + file);
  page.press("Overview");
  page.await_figure("lag", "1");
  CHECK(page.fits("overview-idle"));

  CHECK(process{{"check", file}}.finish().status == 0);
  CHECK(process{{"run", file, "--until-end"}}.finish().status == 0);
  CHECK(target.run("SELECT * FROM card") == lines{"1|****9876"});
}

} // namespace
} // namespace penstock::test
