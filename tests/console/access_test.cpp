// Who may ask the console what, and what it never tells.
#include "tests/browser/http.hpp"
#include "tests/rig/kafka_trial.hpp"
#include "tests/support/catch.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

namespace penstock::test {
namespace {

const lines readings{"live",    "status", "check",  "discover", "inspect",
                     "cutover", "held",   "verify", "job"};
const lines drafts{"job/discover", "job/check", "job/preview", "job/tables", "job/save"};
const lines orders{"held/retry", "held/drop", "pause",      "resume",
                   "throttle",   "verify",    "verify/stop"};

struct small_trial : trial {
  small_trial() : trial{"sqlite", {"CREATE TABLE t (id INT PRIMARY KEY)"}} {}
};

TEST_CASE("every route of the API refuses a token that is missing or wrong") {
  small_trial job;
  const served node{job, GENERATE("run", "console")};
  const std::string& token = node.token;
  const auto refuses = [&](const std::string& method, const std::string& path) {
    const std::string body = method == "POST" ? "{}" : "";
    for (const std::string& given :
         lines{"", "Bearer", token, "Basic  " + token, "Bearer " + token + "0",
               "Bearer " + token.substr(1), "Bearer " + std::string(token.size(), '0')}) {
      CAPTURE(method, path, given);
      const header_map headers =
          given.empty() ? header_map{} : header_map{{"Authorization", given}};
      CHECK(exchange(node.port, method, "/api/" + path, headers, body).status == 401);
    }
  };
  for (const std::string& path : readings)
    refuses("GET", path);
  for (const lines& paths : {drafts, orders})
    for (const std::string& path : paths)
      refuses("POST", path);
  refuses("GET", "unknown");
  CHECK(node.fetch("/%61pi/live").status == 401);
  CHECK(node.fetch("/api/live?token=" + token).status == 401);
  CHECK(node.fetch("/api/live").headers.at("WWW-Authenticate") == "Bearer");
  CHECK_THAT(node.program->log(), !mentions("paused") && !mentions(token));
  CHECK(node.send("live").status == 200);
  CHECK(node.send("pause").status == 404);
}

TEST_CASE("the page, the metrics and the health need no token") {
  small_trial job;
  const served node{job};
  for (const char* path : {"/", "/main.js", "/console.css", "/icon.svg", "/metrics", "/healthz"}) {
    CAPTURE(path);
    const reply answer = node.fetch(path);
    CHECK(answer.status == 200);
    CHECK_THAT(answer.body, !mentions(node.token));
    CHECK_THAT(answer.headers.at("Content-Security-Policy"), mentions("default-src 'none'"));
  }
  CHECK(eventually([&] { return node.fetch("/readyz").status == 200; }));
  CHECK(node.fetch("/console-token").status == 404);
}

TEST_CASE("a generated token is private, and outlasts the process") {
  small_trial job;
  const std::string token = served{job}.token;
  CHECK(served{job, "console"}.token == token);
  int files = 0;
  for (const auto& each : std::filesystem::recursive_directory_iterator{job.folder.path()}) {
    if (each.path().filename() != "console-token")
      continue;
    ++files;
    using enum std::filesystem::perms;
    CHECK(each.status().permissions() == (owner_read | owner_write));
  }
  CHECK(files == 1);
  small_trial other;
  CHECK(served{other}.token != token);
}

TEST_CASE("a foreign Host or Origin is refused, even with the token") {
  small_trial job;
  job.settings = R"(http_names = ["Sync.example"])";
  const served node{job};
  const std::string own = fmt::format("127.0.0.1:{}", node.port);
  // Only the headers have these names: every request goes to the node.
  const auto status_of = [&](const std::string& path, header_map headers) {
    headers.emplace("Authorization", "Bearer " + node.token);
    const bool changes = path == "/api/pause";
    return exchange(node.port, changes ? "POST" : "GET", path, headers, changes ? "{}" : "").status;
  };
  for (const char* path : {"/", "/metrics", "/api/live", "/api/pause"}) {
    for (const char* host : {"other.example", "localhost.other.example", "127.0.0.1.other.example",
                             "sync.example.other.example:80"}) {
      CAPTURE(path, host);
      CHECK(status_of(path, {{"Host", host}, {"Origin", fmt::format("http://{}", host)}}) == 403);
    }
    for (const std::string& origin : lines{"http://other.example", "null", "http://127.0.0.1",
                                           "http://" + own + ".other.example"}) {
      CAPTURE(path, origin);
      CHECK(status_of(path, {{"Origin", origin}}) == 403);
    }
  }
  CHECK(node.ask("live").at("node").at("paused") == false);
  for (const std::string& host : lines{own, "localhost:8080", "[::1]:8080", "sync.EXAMPLE"})
    CHECK(status_of("/api/live", {{"Host", host}, {"Origin", "https://" + host}}) == 200);
}

TEST_CASE("a malformed request is refused, and changes nothing") {
  small_trial job;
  const served node{job};
  const auto post = [&](const std::string& path, const std::string& body) {
    return exchange(node.port, "POST", "/api/" + path, {{"Authorization", "Bearer " + node.token}},
                    body)
        .status;
  };
  for (const char* rate : {"0", "-1", "1.5", R"("9")", "18446744073709551615"})
    CHECK(post("throttle", fmt::format(R"({{"messages_per_second":{}}})", rate)) == 409);
  CHECK(post("throttle", "{") == 400);
  CHECK(post("throttle", "[]") == 400);
  CHECK(post("throttle", std::string(5000, '[')) == 409);
  CHECK(post("held/drop", R"({"apply":true})") == 409);
  CHECK(post("held/drop", R"({"apply":true,"id":"a","all":true})") == 409);
  CHECK(post("verify", R"({"scope":"html=x"})") == 409);
  CHECK(node.send("inspect?file=p0").status == 409);
  CHECK(node.ask("live").at("node").at("messages_per_second").is_null());
}

TEST_CASE("headers of great size are not read") {
  small_trial job;
  const served node{job};
  header_map headers{{"Cookie", std::string(7000, 'a')}};
  CHECK(exchange(node.port, "GET", "/healthz", headers).status == 200);
  for (int count = 0; count < 10; ++count)
    headers.emplace(fmt::format("X-{}", count), std::string(7000, 'a'));
  CHECK(exchange(node.port, "GET", "/healthz", headers).status == 0);
  CHECK(node.fetch("/healthz").status == 200);
}

TEST_CASE("no answer has a password, a property, a filter's secret or the token") {
  const auto brokers = server("kafka");
  if (!brokers || !server("mariadb"))
    return;
  kafka_trial job{*brokers, "mariadb"};
  const std::string password = job.target.address().password;
  const std::string right = fmt::format(":{}@", password);
  job.settings = fmt::format("http_token = '{}'\n[sources.old]\nurl = '{}'", served::job_token,
                             absl::StrReplaceAll(job.url, {{right, ":${PASSWORD}@"}}));
  job.variables = {"PASSWORD=" + password};
  job.configure(", sasl.password = 'hush-property', client.id = 'hush-client'");
  job.rules = "filters = [{ mask = { note = 'hash' }, secret = 'hush-filter-0123456789' }]";
  if (GENERATE(false, true)) // Errors are where a secret most easily slips out.
    job.url = absl::StrReplaceAll(job.url, {{right, ":hush-wrong@"}});
  job.seat(0, 1, 1);
  const served console{job, "console"};
  REQUIRE(console.token == served::job_token); // So the file is a job.
  REQUIRE(eventually([&] { return !console.ask("live").at("history").empty(); }));

  std::string told = console.fetch("/metrics").body + console.fetch("/readyz").body;
  for (const std::string& path : readings)
    told += path == "discover" ? "" : console.ask(path).dump();
  const json file = console.ask("job");
  for (const std::string& path : drafts)
    told +=
        console.ask(path, {{"revision", file.at("revision")}, {"form", file.at("form")}}).dump();
  for (const std::string& path : orders)
    told += console.send(path, json::object()).body;
  told += console.program->log();
  CHECK_THAT(told, mentions(job.stream.name()));
  for (const std::string& secret : lines{password, "hush", served::job_token})
    CHECK_THAT(told, !mentions(secret));
}

TEST_CASE("a port that is taken stops a second node before it starts") {
  small_trial job;
  const served first{job, "console"};
  job.send(0, insert("t", R"({"id":"1"})"));
  job.settings = fmt::format("http = '127.0.0.1:{}'", first.port);
  for (const char* command : {"run", "console"}) {
    const ending refused = job.command(command);
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, mentions(fmt::format("port {} of 127.0.0.1 is taken", first.port)));
  }
  CHECK(job.rows("t").empty());
  CHECK(job.target.run("SELECT name FROM sqlite_master") == lines{"t", "sqlite_autoindex_t_1"});
  CHECK(job.command("run", "--http 8080").status == 2);
  CHECK(job.command("run", "--until-end --http off").status == 0);
  CHECK(job.rows("t") == lines{"1"});
}

} // namespace
} // namespace penstock::test
