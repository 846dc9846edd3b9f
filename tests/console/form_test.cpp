// What the editor reads of a job file, and what it may change.
#include "config/job_form.hpp"
#include "tests/support/catch.hpp"

#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

namespace penstock::test {
namespace {

const std::string job_file = R"(# Zoë's job.
name = "shop"   # also the group
http_token = "hush-token-0123456789"
not_yet_known = [1, 2]

[stream]
brokers = "127.0.0.1:9092"
topics = [
  "shop",
]
format = "canal"   # as the producer has it

[stream.properties]
"sasl.password" = "hush-property"

[sources.old]
url = "mysql://reader:${hush_variable}@127.0.0.1:3306"

[targets.new]
url = "mysql://hush-user:hush-password@127.0.0.1:3307"
lanes = 4

# The busy ones.
[[tables]]
from = "shop.größe"   # and no other
shards = 8
filters = [{ mask = { card = "hash" }, secret = "hush-filter" }, { drop = ["note"] }]

[[tables]]
from = "shop.log"
exclude = true
)";

std::string changed(const std::string& text, const std::string& path, const job_form& value) {
  job_form form = read_form(text);
  form[job_form::json_pointer{path}] = value;
  return apply_form(text, form);
}

std::string with(const std::string& old, const std::string& wanted) {
  return absl::StrReplaceAll(job_file, {{old, wanted}});
}

TEST_CASE("a form has a job's addresses and none of its secrets") {
  const job_form form = read_form(job_file);
  CHECK_THAT(form.dump(), !mentions("hush"));
  CHECK(form.at("sources").at(0).at("address") == "mysql://127.0.0.1:3306");
  CHECK(form.at("targets").at(0).at("address") == "mysql://127.0.0.1:3307");
  CHECK(form.at("rules").at(0).at("filters").dump() == R"([{"kept":0},{"drop":["note"]}])");
  CHECK(apply_form(job_file, form) == job_file);
}

TEST_CASE("a form has no password of a URL that is malformed") {
  const std::string url =
      GENERATE("mysql://me:hush/hush@db", "mysql://me:hush@hush@db", "mysql://me:hush", "me:hush",
               "mysql://me:${A}@db?password=hush", "mysql://me:${A}@db?password=a@hush",
               "mysql://${A}:hush?hush@db", "mysql:me:hush");
  CAPTURE(url);
  CHECK_THAT(read_form("[targets.new]\nurl = '" + url + "'").dump(), !mentions("hush"));
}

TEST_CASE("an edit changes its own value, and keeps comments, line ends and unknown keys") {
  const std::string line_end = GENERATE("\n", "\r\n");
  const auto spelled = [&](const std::string& text) {
    return absl::StrReplaceAll(text, {{"\n", line_end}});
  };
  const auto gives = [&](const std::string& path, const job_form& value, const std::string& old,
                         const std::string& wanted) {
    CHECK(changed(spelled(job_file), path, value) == spelled(with(old, wanted)));
  };
  gives("/name", "store", R"(name = "shop")", R"(name = "store")");
  gives("/stream/format", "maxwell", R"("canal")", R"("maxwell")");
  gives("/stream/topics", {"a", "b"}, "[\n  \"shop\",\n]", R"(["a", "b"])");
  gives("/stream/time_zone", "UTC", "has it\n", "has it\ntime_zone = \"UTC\"\n");
  gives("/rules/0/from", "shop.maß", "größe", "maß");
  gives("/rules/0/filters/1/drop/0", "memo", "note", "memo");
  gives("/rules/1/exclude", false, "exclude = true\n", "");
  gives("/rules/2", {{"from", "shop.*"}}, "exclude = true\n",
        "exclude = true\n\n[[tables]]\nfrom = \"shop.*\"\n");
}

TEST_CASE("a rule that is removed takes only its own lines along") {
  job_form form = read_form(job_file);
  form.at("rules").erase(1);
  CHECK(apply_form(job_file, form) ==
        with("[[tables]]\nfrom = \"shop.log\"\nexclude = true\n", ""));
}

TEST_CASE("a part that has another in its midst is not removed") {
  const std::string text =
      "[stream]\n[targets.new]\nurl = 'sqlite:a'\n[stream.properties]\na = 1\n";
  CHECK_THROWS_WITH(changed(text, "/stream", nullptr), mentions("another heading stands between"));
}

TEST_CASE("text from a form stays one value, whatever it has in it") {
  const std::string text = GENERATE("a\"\nstate_dir = \"b", "a\\", "'''", "$", "\t\x7F");
  CHECK(read_form(changed(job_file, "/rules/0/where", text)).at("rules").at(0).at("where") == text);
}

TEST_CASE("the editor takes no variable") {
  const auto refusal = mentions("takes no ${VARIABLE}");
  for (const char* path : {"/name", "/stream/topics/0", "/rules/0/to", "/rules/0/filters/1/drop/0"})
    CHECK_THROWS_WITH(changed(job_file, path, "${HOME}"), refusal);
  CHECK_THROWS_WITH(changed(job_file, "/rules/0/filters/1", {{"set", {{"note", "${HOME}"}}}}),
                    refusal);
  CHECK_THROWS_WITH(
      changed(job_file, "/targets/1", {{"name", "more"}, {"url", "mysql://me:${OLD}@127.0.0.1"}}),
      refusal);
}

TEST_CASE("the editor sends no secret of the file to another server") {
  CHECK_THROWS_WITH(changed(job_file, "/stream/brokers", "127.0.0.1:9093"),
                    mentions("keeps its brokers"));
  const std::string plain =
      with("[stream.properties]\n\"sasl.password\" = \"hush-property\"\n", "");
  CHECK_THAT(changed(plain, "/stream/brokers", "127.0.0.1:9093"), mentions("127.0.0.1:9093"));
  CHECK_THAT(changed(job_file, "/stream", nullptr), !mentions("hush-property"));

  const std::string filed = with("lanes = 4", "password_file = \"hush\"");
  CHECK_THAT(changed(filed, "/targets/0/url", "mysql://me@127.0.0.1:3308"),
             mentions("127.0.0.1:3308") && !mentions("password_file"));
  CHECK(changed(job_file, "/targets/0/address", "mysql://127.0.0.1:3308") == job_file);
}

TEST_CASE("the editor takes no path, and no script") {
  for (const char* url :
       {"sqlite:/data/other.db", "sqlite:../other.db", "sqlite:%2E%2E%2Fother.db",
        "sqlite:../job/other.db", "sqlite:/job/other.db", "sqlite:below/other.db",
        "mysql://me:word@127.0.0.1?tls=verify&ca=ca.pem",
        "postgresql://me:word@127.0.0.1/shop?driver=other.so", "postgresql://me@127.0.0.1/shop"}) {
    CAPTURE(url);
    CHECK_THROWS_WITH(changed(job_file, "/targets/0/url", url), mentions("names a path"));
  }
  CHECK_THAT(changed(job_file, "/targets/0/url", "sqlite:copy.db"), mentions("sqlite:copy.db"));
  CHECK_THROWS_WITH(changed(job_file, "/rules/0/filters/1", {{"script", "other.lua"}}),
                    mentions("no such filter"));
  for (const char* path : {"/state_dir", "/stream/files", "/targets/0/password_file"})
    CHECK(changed(job_file, path, "other") == job_file);
}

TEST_CASE("a form of the wrong shape is refused") {
  for (const auto& [path, value] : std::vector<std::pair<std::string, job_form>>{
           {"/rules/0/place", 9},
           {"/rules/0", 1},
           {"/targets/0", "x"},
           {"/stream", 1},
           {"/rules/0/filters/0/kept", 9},
           {"/targets/1", {{"name", "new"}, {"url", "sqlite:a"}}}}) {
    CAPTURE(path);
    CHECK_THROWS_AS(changed(job_file, path, value), failure);
  }
  CHECK_THROWS_WITH(read_form("url = 'hush"), mentions("not TOML at line 1") && !mentions("hush"));
}

TEST_CASE("a line of the file is found in the form") {
  CHECK(find_form_part(job_file, 2).empty());
  CHECK(find_form_part(job_file, 14) == "stream");
  CHECK(find_form_part(job_file, 21) == "targets.new");
  CHECK(find_form_part(job_file, 31) == "rules.1");
}

} // namespace
} // namespace penstock::test
