#include "tests/config/job_fixture.hpp"

#include <utility>
#include <vector>

namespace penstock::test {
namespace {

using namespace std::string_literals;

/// Lines of a job file, and part of what is said of them.
using mistakes = std::vector<std::pair<std::string, std::string>>;

TEST_CASE_METHOD(job_fixture, "all problems are reported at once, in the order of the file") {
  const std::string report = refused("name = 'a b'\n"
                                     "[targets.new]\n"
                                     "url = 'mysql://${WHO}:${SECRET}@localhost'\n"
                                     "lanes = 0\n"
                                     "[[tables]]\n"
                                     "from = 'a.b'\n"
                                     "key = [1, 'id', '']\n");
  std::size_t at = 0;
  for (const char* part :
       {":1:8: error: `name`", ":3:7: error: the environment does not set SECRET or WHO",
        ":4:9: error: `lanes`", ":7:8: error: `key`", ":7:17: error: `key`"}) {
    INFO(part << " in " << report);
    at = report.find(part, at);
    REQUIRE(at != std::string::npos);
  }
}

TEST_CASE_METHOD(job_fixture, "a stray key is given its nearest name or its right section") {
  CHECK_THAT(refused(with("stat_dir = 'x'")),
             mentions("job.toml:2:1") && mentions("did you mean `state_dir`?"));
  for (const auto& [lines, advice] : mistakes{
           {"MAX_HELD = 1", "did you mean `max_held`?"},
           {"[target.new]", "did you mean `targets`?"},
           {"[stream]\ntopic = 'a'", "did you mean `topics`?"},
           {"[stream]\nmax_held = 1", "`max_held` belongs at the top"},
           {"[sources.old]\nlanes = 1", "`lanes` belongs in [targets.NAME]"},
           {"format = 'canal'", "`format` belongs in [stream]"},
           {"colour = 'red'", "the keys here are name, state_dir"},
           {"'' = 1", "the keys here are"},
       })
    CHECK_THAT(refused(with(lines)), mentions(advice));
}

TEST_CASE_METHOD(job_fixture, "a job needs a usable name and a rule") {
  CHECK_THAT(refused(""),
             mentions("job.toml:1:1: error: `name` is missing") && mentions("no [[tables]] rule"));
  for (const std::string& name : {".."s, "a/b"s, "订单"s, std::string(65, 'a')})
    CHECK_THAT(refused("name = '" + name + "'"), mentions("Kafka group"));
  CHECK_THAT(refused("[tables]\nfrom = 'a.b'"), mentions("double brackets"));
  CHECK_THAT(refused("tables = []"), mentions("one rule or more"));
  CHECK_THAT(refused(with("max_held = '5'")), mentions("needs a whole number here, not text"));
  CHECK_THAT(refused(with("max_held = -1")), mentions("at least 0"));
  CHECK_THAT(refused(with("stream = 'kafka'")), mentions("needs a section"));
}

TEST_CASE_METHOD(job_fixture, "mistakes in a stream are explained") {
  for (const auto& [lines, advice] : mistakes{
           {"", "`format` is missing"},
           {"topics = ['a']", "`brokers` is missing"},
           {"brokers = 'b'", "`topics` is missing"},
           {"brokers = 'b'\nfiles = ['a']", "either files or Kafka"},
           {"files = ['a']\nproperties = {}", "either files or Kafka"},
           {"topics = 'a'", "needs a list"},
           {"topics = []", "at least one topic"},
           {"topics = ['a', 'a']", "topic twice"},
           {"files = []", "at least one file"},
           {"files = ['']", "empty text"},
           {"files = ['a', './a']", "file twice"},
           {"partitioned_by = 'row'", R"("key" or "table")"},
           {"decimal_mode = 'double'", R"("precise" or "string")"},
           {"time_zone = 'Mars/Olympus'", "no time zone"},
           {"time_zone = 'localtime'", "no time zone"},
           {"time_zone = '+25:00'", "no time zone"},
           {"time_zone = 'infinite-past'", "no time zone"},
           {"properties = { a = 1.5 }", "needs text"},
           {"properties = { a.b = 1, 'a.b' = 2 }", "a.b twice"},
       })
    CHECK_THAT(refused(with("[stream]\n" + lines)), mentions(advice));
}

TEST_CASE_METHOD(job_fixture, "mistakes in a target are explained") {
  folder.write("empty", "\n");
  for (const auto& [lines, advice] : mistakes{
           {"", "`url` is missing"},
           {"url = 'mysql://u@db.example'", "job.toml:3:7: error: the URL"},
           {"url = 'mysql://u:p@localhost'\npassword_file = 'empty'", "so does the URL"},
           {"url = 'sqlite:a'\npassword_file = 'empty'", "has no use"},
           {"password_file = 'empty'", "empty file"},
           {"password_file = 'absent'", "No such file"},
           {"lanes = 65", "at most 64"},
           {"[targets." + std::string(64, 'x') + "]", "too long a name"},
           {"url = 'sqlite:a'\n[[tables]]\nfrom = 'a.b'\ntargets = ['New']", "the targets are new"},
           {"url = 'sqlite:a'\n[[tables]]\nfrom = 'a.b'\ntargets = []", "exclude = true"},
           {"url = 'sqlite:a'\n[[tables]]\nfrom = 'shop.*'\ntargets = ['new']",
            "different `targets`"},
       })
    CHECK_THAT(refused(with("[targets.new]\n" + lines)), mentions(advice));
  CHECK_THAT(refused(with("[targets]\nurl = 'sqlite:a'")), mentions("write [targets.NAME]"));
}

TEST_CASE_METHOD(job_fixture, "mistakes in a rule are explained") {
  for (const auto& [lines, advice] : mistakes{
           {"", "`from` is missing"},
           {"from = 'shop.*'", "is the same as in the rule at"},
           {"from = 'orders'", "not DATABASE.TABLE"},
           {"from = 'server.shop.orders'", "not DATABASE.TABLE"},
           {"from = 'shop.orders_[0-9]'", "only the wildcards"},
           {"to = 'new.*'", "only {db} and {table}"},
           {"to = 'new.orders_{shard}'", "only {db} and {table}"},
           {"to = 'new.'", "neither"},
           {"key = []", "is empty"},
           {"key = ['id', 'ID']", "column twice"},
           {"drop = ['a']\nrename = { A = 'b' }", "both dropped and renamed"},
           {"rename = { a = 'c', b = 'C' }", "same name as `a`"},
           {"rename = { a = 'b', A = 'c' }", "renamed twice"},
           {"disjoint = 'true'", "needs a boolean"},
           {"float_tolerance = -0.1", "is negative"},
           {"shard = 'id % 4'", "decides nothing"},
       })
    CHECK_THAT(refused(with("[[tables]]\n" + lines)), mentions(advice));
}

TEST_CASE_METHOD(job_fixture, "mistakes in the settings of a comparison are explained") {
  CHECK_THAT(refused(with("[verify]\nevery = '5m'")), mentions("nothing to compare with"));
  for (const auto& [lines, advice] : mistakes{
           {"every = 300", "with its unit"},
           {"every = '300'", "cannot be read as a length of time"},
           {"every = '0s'", "is zero"},
           {"delay = '10m'", "no use without `every`"},
           {"every = '5m'\nwebhook = 'example.com'", "not a web address"},
           {"max_replica_lag = '5s'", "no use without `replicas`"},
       })
    CHECK_THAT(refused(with("[sources.old]\nurl = 'sqlite:old.db'\n[verify]\n" + lines)),
               mentions(advice));
}

TEST_CASE_METHOD(job_fixture, "no error repeats a secret") {
  variables = {{"SECRET", "8675309"}};
  const std::string line =
      GENERATE("url = true8675309", "url = t8675309", "url = 8675309867530986753098675309",
               "url = \"mysql://u:8675309@localhost", "url = 'mysql://u:${8675309@localhost'",
               "url = 'mysql://u:${SECRET}@localhost/shop'", "password = '8675309'",
               "password_file = '${SECRET}'");
  CHECK_THAT(refused(with("[targets.new]\n" + line)),
             mentions("job.toml:3:") && !mentions("86753"));
}

TEST_CASE_METHOD(job_fixture, "a file that cannot be a job file is refused with the cause") {
  CHECK_THAT(refused_file(folder.path() / "absent.toml"), mentions("No such file"));
  CHECK_THAT(refused_file(folder.path()), mentions("Is a directory"));
  CHECK_THAT(refused("\xFF\xFEn\0a\0"s), mentions("UTF-16"));
  CHECK_THAT(refused("n\0a\0"s), mentions("UTF-16"));
  CHECK_THAT(refused("name = 'caf\xE9'\n"), mentions("utf-8"));
  CHECK_THAT(refused(std::string((16U << 20U) + 1, '\n')), mentions("larger than 16 MiB"));
}

TEST_CASE_METHOD(job_fixture, "a target that no rule names is refused") {
  CHECK_THAT(refused(with("[targets.a]\nurl = 'sqlite:a'\n[targets.b]\nurl = 'sqlite:b'") +
                     "targets = ['a']"),
             mentions("no rule for target b"));
}

TEST_CASE_METHOD(job_fixture, "a start that could mean several places is refused") {
  for (const auto& [start, advice] : mistakes{{"2031-04-02T09:00:00", "with a zone"},
                                              {"2031-04-02", "with a zone"},
                                              {"'2031-04-02 09:00'", "with a zone"},
                                              {"'02/04/2031 09:00Z'", "with a zone"},
                                              {"1969-12-31T00:00:00Z", "since 1970"},
                                              {"'beginning'", "earliest"},
                                              {"7", "TOPIC:NUMBER"},
                                              {"{ 'shop:0' = -1 }", "too small"}})
    CHECK_THAT(refused(with("[stream]\nfiles = ['a']\nformat = 'canal'\nstart = " + start)),
               mentions(advice));
}

} // namespace
} // namespace penstock::test
