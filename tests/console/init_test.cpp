// From nothing to a verified sync.
#include "tests/rig/trial.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/topic.hpp"

#include <fmt/core.h>

namespace penstock::test {
namespace {

/// `init` names the schema in the target after the source's, so this removes that too.
struct first_steps {
  first_steps(std::string address, const std::string& engine)
      : brokers{std::move(address)}, target{engine} {
    source.run("CREATE TABLE item (id INT PRIMARY KEY, label VARCHAR(20))");
    source.run("INSERT INTO item VALUES (1, 'one'), (2, 'two')");
  }
  first_steps(const first_steps&) = delete;
  first_steps& operator=(const first_steps&) = delete;

  ~first_steps() {
    try {
      for (const char* end : {"", "_copy"})
        if (*end != '\0' || target.url() != source.url())
          target.run(fmt::format("DROP SCHEMA IF EXISTS {}{} {}", source.name(), end,
                                 target.is_postgresql() ? "CASCADE" : ""));
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): it is only untidy.
    }
  }

  /// The job has the name of the rig's target, which then removes its records.
  [[nodiscard]] ending init(const lines& options) const {
    lines words{"init",     file,         "--source", source.url(),
                "--target", target.url(), "--name",   target.name()};
    words.insert(words.end(), options.begin(), options.end());
    return process{words}.finish();
  }

  void step(lines words) const {
    words.push_back(file);
    const ending end = process{words}.finish();
    CAPTURE(words, end.out, end.err, read_file(file));
    REQUIRE(end.status == 0);
  }

  void publish(topic& stream, const std::string& format, const std::string& table,
               const std::string& row) const {
    std::string message =
        format == "canal"
            ? insert(table, row)
            : fmt::format(R"({{"op":"c","source":{{"db":"shop","table":"{}"}},"after":{}}})", table,
                          row);
    stream.send(0, message.replace(message.find("shop"), 4, source.name()));
    stream.flush();
  }

  std::string brokers;
  database source{"mysql"};
  database target;
  scratch_folder folder;
  std::string file = folder.path() / "job.toml";
};

TEST_CASE("init writes a job that schema create, copy, run and verify take as it is") {
  const auto [format, engine] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"debezium", "mariadb"}, {"canal", "mysql"}, {"debezium", "postgresql"}}));
  CAPTURE(format, engine);
  const auto brokers = server("kafka");
  if (!brokers || !server("mysql") || !server(engine))
    return;
  first_steps job{*brokers, engine};
  const std::string& shop = job.source.name();
  job.source.run("CREATE TABLE coded (code VARCHAR(8) NOT NULL UNIQUE, label VARCHAR(20))");
  job.source.run("CREATE TABLE loose (label VARCHAR(20))");
  job.source.run("INSERT INTO coded VALUES ('a', 'first')");
  job.source.run("INSERT INTO loose VALUES ('x'), ('x')");
  const auto topic_for = [&, is_shared = format == "canal"](const std::string& table) {
    return is_shared ? shop + table : fmt::format("cdc.{}.{}", shop, table);
  };
  topic items{*brokers, 1, {}, {}, topic_for("item")};
  job.publish(items, format, "item", R"({"id":2,"label":"two"})");
  job.publish(items, format, "loose", R"({"label":"x"})");

  const ending made = job.init({"--brokers", *brokers, "--database", shop});
  CAPTURE(made.err);
  REQUIRE(made.status == 0);
  CHECK_THAT(made.out, mentions(format + "'s format") && mentions("penstock verify " + job.file));
  CHECK_THAT(made.err, mentions(shop + ".loose has no key"));
  job.step({"check"});
  job.step({"schema", "create", "--apply"});
  job.step({"copy"});

  // Debezium makes a table's topic with its first change.
  topic codes{*brokers, 1, {}, {}, topic_for("coded")};
  job.source.run("INSERT INTO item VALUES (3, 'three')");
  job.publish(items, format, "item", R"({"id":3,"label":"three"})");
  job.source.run("UPDATE coded SET label = 'second'");
  job.publish(format == "canal" ? items : codes, format, "coded",
              R"({"code":"a","label":"second"})");
  job.step({"run", "--until-end"});
  job.step({"verify"});
  const std::string copy = engine == "mysql" ? shop + "_copy" : shop;
  CHECK(job.target.run("SELECT * FROM " + copy + ".item ORDER BY id") ==
        lines{"1|one", "2|two", "3|three"});
  CHECK(job.target.run("SELECT * FROM " + copy + ".coded") == lines{"a|second"});
}

TEST_CASE("without brokers, init writes a job that copies, and keeps a variable as it is") {
  if (!server("mysql"))
    return;
  const first_steps job{"", "mysql"};
  const std::string password = job.source.address().password;
  std::string url = job.source.url();
  url.replace(url.find(password + "@"), password.size(), "${OLD}");
  const auto run = [&](const lines& words) { return process{words, {"OLD=" + password}}.finish(); };
  REQUIRE(run({"init", job.file, "--source", url, "--target", "sqlite:copy.db", "--database",
               job.source.name()})
              .status == 0);
  CHECK_THAT(read_file(job.file), mentions("${OLD}") && !mentions(password));
  CHECK(run({"schema", "create", job.file, "--apply"}).status == 0);
  for (const char* command : {"copy", "verify"})
    CHECK(run({command, job.file}).status == 0);
  CHECK_THAT(run({"copy", job.file}).out, mentions("this one read nothing"));
}

TEST_CASE("init says which of its servers refuses the login") {
  if (!server("mysql"))
    return;
  const first_steps job{"", "mysql"};
  std::string wrong = job.source.url();
  wrong.insert(wrong.rfind('@'), "x");
  const auto complaint = [&](const std::string& source, const std::string& target) {
    return process{
        {"init", job.file, "--source", source, "--target", target, "--database", job.source.name()}}
        .finish()
        .err;
  };
  CHECK_THAT(complaint(wrong, "sqlite:copy.db"), mentions("--source: error"));
  CHECK_THAT(complaint(job.source.url(), wrong), mentions("--target: error"));
}

TEST_CASE("init writes nothing where it would have to guess, and says what to give") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mysql"))
    return;
  first_steps job{*brokers, "mysql"};
  const auto refuses = [&](const lines& options, const std::string& why) {
    const ending end = job.init(options);
    CHECK(end.status == 2);
    CHECK_THAT(end.err, mentions(why) && !mentions(job.source.address().password));
    CHECK_FALSE(std::filesystem::exists(job.file));
  };
  job.target.run("CREATE TABLE other (id INT PRIMARY KEY)");
  refuses({}, "nothing tells which database is meant");
  refuses({"--database", "absent"}, "the source has no tables in absent");
  refuses({"--topic", "shop"}, "--brokers");

  topic stream{*brokers, 1};
  topic other{*brokers, 1};
  const lines both{"--brokers", *brokers, "--topic", stream.name() + "," + other.name()};
  refuses(both, "no topic has a change to one of the source's tables yet");
  job.publish(stream, "canal", "item", R"({"id":1,"label":"one"})");
  job.publish(other, "debezium", "item", R"({"id":1,"label":"one"})");
  refuses(both, "several formats: canal, debezium");

  const lines one{"--brokers", *brokers, "--topic", stream.name()};
  CHECK(job.init(one).status == 0);
  const std::string text = read_file(job.file);
  CHECK_THAT(text, mentions(job.source.name() + ".*"));
  CHECK_THAT(job.init(one).err, mentions("the file exists"));
  CHECK(read_file(job.file) == text);
}

} // namespace
} // namespace penstock::test
