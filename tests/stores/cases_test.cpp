#include "core/text.hpp"
#include "tests/stores/sink_trial.hpp"
#include "tests/stores/web.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/topic.hpp"

#include <csignal>
#include <sstream>

namespace penstock::test {
namespace {

lines stores() {
  return sink_names({"opensearch", "hbase", "hbase+search"});
}

void create_table(const sink_trial& job, json family) {
  family["name"] = "d";
  ask_table(job.name, "PUT", "/schema", {{"ColumnSchema", json::array({family})}});
}

/// Both `check` and `run` refuse the job.
void require_refusal(sink_trial& job, const std::string& complaint) {
  for (const ending& refused : {job.command("check"), job.command("run", "--until-end")}) {
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, mentions(complaint));
  }
}

TEST_CASE("S1: a row that moves to an added partition takes changes with lower offsets") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  const lines kinds = stores();
  if (kinds.empty())
    return;
  const std::string kind = GENERATE_REF(from_range(kinds));
  CAPTURE(kind);
  sink_trial job{kind};
  topic trips{*brokers, 1};
  job.stream = "brokers = '" + *brokers + "'\ntopics = ['" + trips.name() + "']";
  for (int offset = 0; offset < 880; ++offset)
    trips.send(0, entries.insert(entry("other", "old")));
  trips.send(0, entries.insert(entry("1", "new")));
  trips.flush();
  job.run_to_end();

  trips.grow_to(4);
  trips.send(3, entries.erase(entry("other", "old")));
  trips.send(3, entries.insert(entry("2", "new")));
  trips.send(3, entries.update(entry("1", "done"), {{"word", "new"}}));
  trips.flush();
  CHECK(job.run_to_end().at("stale") == 0);
  CHECK(job.rows() == listed({entry("1", "done"), entry("2", "new")}));
}

TEST_CASE("S2: a document whose last child is deleted has none") {
  const lines kinds = stores();
  if (kinds.empty())
    return;
  const std::string kind = GENERATE_REF(from_range(kinds));
  CAPTURE(kind);
  const source_table box{"box", "id", {{"id", "int"}}};
  const source_table sticker{"sticker", "id", {{"id", "int"}, {"box_id", "int"}, {"word", "text"}}};
  const json up{{"id", 7}, {"box_id", 1}, {"word", "up"}};
  const json dry{{"id", 8}, {"box_id", 1}, {"word", "dry"}};
  sink_trial job{kind};
  job.rules = job.rule_for(box) + job.rule_for(sticker, "parent = 'box_id'");
  const auto check = [&](const char* documents, const char* cells) {
    job.run_to_end();
    if (kind != "hbase")
      CHECK(documents_in(job.name) == json::parse(documents));
    if (kind != "opensearch")
      CHECK(cells_in(job.name) == json::parse(cells));
  };
  job.send(1, sticker.insert(up));
  check("{}", R"({"1":{"sticker/7":{"id":7,"word":"up"}}})");
  job.send(0, box.insert({{"id", 1}}));
  job.send(2, sticker.insert(dry));
  job.send(1, sticker.erase(up));
  check(R"({"1":{"id":1,"sticker":[{"id":8,"word":"dry"}]}})",
        R"({"1":{"id":"1","sticker/8":{"id":8,"word":"dry"}}})");
  job.send(2, sticker.erase(dry));
  check(R"({"1":{"id":1,"sticker":[]}})", R"({"1":{"id":"1"}})");
}

TEST_CASE("S3: a delete in HBase hides no later put, and uncovers no earlier one") {
  if (sink_names({"hbase"}).empty())
    return;
  sink_trial job{"hbase"};
  create_table(job, {{"VERSIONS", "3"}});
  // HBase's own REST server has neither of these, and refuses them.
  const auto tidy = [&](const std::string& how) { call(job.url, {"POST", "/" + job.name + how}); };
  for (const lines& step :
       {lines{entries.insert(entry("1", "a")), entries.insert(entry("2", "c")),
              entries.insert(entry("3", "a"))},
        lines{entries.erase(entry("1", "a")), entries.insert(entry("1", "b")),
              entries.update(entry("2", "d"), {{"word", "c"}}), entries.erase(entry("3", "a"))},
        lines{entries.erase(entry("2", "d")), entries.insert(entry("3", "b"))}}) {
    for (const std::string& message : step)
      job.send(0, message);
    job.run_to_end();
    tidy("/_flush");
  }
  const json expected = listed({entry("1", "b"), entry("3", "b")});
  CHECK(job.rows() == expected);
  tidy("/_compact");
  CHECK(job.rows() == expected);
}

TEST_CASE("R2: an old value of NULL is a change, as are those between NULL and empty") {
  const lines kinds = stores();
  if (kinds.empty())
    return;
  const std::string kind = GENERATE_REF(from_range(kinds));
  CAPTURE(kind);
  sink_trial job{kind};
  json old;
  job.send(0, entries.insert(entry("1", old)));
  job.run_to_end();
  for (const json& motto : json::array({"open", nullptr, "", nullptr})) {
    job.send(0, entries.update(entry("1", motto), {{"word", std::exchange(old, motto)}}));
    job.run_to_end();
    CHECK(job.rows() == listed({entry("1", motto)}));
  }
}

TEST_CASE("a late write revives no deleted row, once the store has forgotten its own deletes") {
  const lines kinds = stores();
  if (kinds.empty())
    return;
  const std::string kind = GENERATE_REF(from_range(kinds));
  CAPTURE(kind);
  sink_trial job{kind};
  if (kind != "hbase")
    ask_index(job.name, "PUT", "", {{"settings", {{"index.gc_deletes", "0s"}}}});
  job.send(0, entries.insert(entry("a", "early")));
  job.run_to_end();
  const bool is_layered = kind == "hbase+search";
  trap between{is_layered ? server("opensearch").value() : job.url, job.name};
  if (is_layered)
    job.keys = "search = '" + between.url() + "'";
  else
    job.url = between.url();
  job.send(0, entries.update(entry("a", "late")));
  const auto frozen = job.start();
  REQUIRE(eventually([&] { return between.has_caught() || frozen->has_ended(); }));
  frozen->signal(SIGSTOP);

  job.go_direct();
  job.send(0, entries.erase(entry("a", "late")));
  // With a new epoch, only its lost claim stops the frozen node from writing over the tombstone.
  job.succeed("rewind", "--keep-offsets --apply");
  job.run_to_end();
  if (kind == "hbase")
    call(job.url, {"POST", "/" + job.name + "/_compact"});
  else
    ask_index(job.name, "POST", "/_forcemerge?max_num_segments=1");
  REQUIRE(job.rows().empty());

  between.deliver();
  if (kind != "hbase") // After the compaction, the cells show until their writer reads them back.
    CHECK(job.rows().empty());
  frozen->signal(SIGCONT);
  frozen->signal(SIGTERM);
  frozen->finish();
  CHECK(job.rows().empty());
}

TEST_CASE("the late put of a dead node shows no cell of a row that was deleted before it had any") {
  if (sink_names({"hbase"}).empty())
    return;
  sink_trial job{"hbase"};
  trap between{job.url, job.name};
  job.url = between.url();
  job.send(0, entries.insert(entry("a", "late")));
  auto crashing = job.start();
  REQUIRE(eventually([&] { return between.has_caught() || crashing->has_ended(); }));
  crashing.reset();

  job.go_direct();
  job.send(0, entries.erase(entry("a", "late")));
  job.run_to_end();
  between.deliver();
  CHECK(job.rows() == json::array());
}

TEST_CASE("a put that another writer's delete hides does not pass for written") {
  if (sink_names({"hbase"}).empty())
    return;
  sink_trial job{"hbase"};
  job.send(0, entries.insert(entry("a", "one")));
  job.run_to_end();
  const std::int64_t within_epoch = (std::int64_t{1} << 48) + 1000;
  ask_table(job.name, "DELETE", "/a/d/" + std::to_string(within_epoch));
  job.send(0, entries.update(entry("a", "two")));
  auto blocked = job.start();
  REQUIRE(eventually([&] {
    return blocked->log().find("the same rows") != std::string::npos || job.has_caught_up();
  }));
  blocked.reset();
  REQUIRE_FALSE(job.has_caught_up());

  job.succeed("rewind", "--keep-offsets --apply");
  job.run_to_end();
  CHECK(job.rows() == listed({entry("a", "two")}));
}

TEST_CASE("a mapping error holds the row and keeps its document, until a newer change or a retry") {
  const lines kinds = sink_names({"opensearch", "hbase+search"});
  if (kinds.empty())
    return;
  const std::string kind = GENERATE_REF(from_range(kinds));
  CAPTURE(kind);
  sink_trial job{kind};
  const auto map_word = [](const char* type) {
    return json{{"properties", {{"word", {{"type", type}}}}}};
  };
  ask_index(job.name, "PUT", "", {{"mappings", map_word("long")}});
  for (const char* code : {"a", "b", "c"})
    job.send(0, entries.insert(entry(code, "1")));
  job.run_to_end();
  job.send(0, entries.update(entry("a", "many")));
  job.send(0, entries.update(entry("b", "many")));
  job.send(0, entries.update(entry("c", "2")));
  CHECK(job.run_to_end(1).at("rows_held") == 2);
  json expected{{"a", entry("a", "1")}, {"b", entry("b", "1")}, {"c", entry("c", "2")}};
  CHECK(documents_in(job.name) == expected);
  CHECK_THAT(job.held().dump(), mentions("mapper_parsing_exception"));

  job.send(0, entries.update(entry("a", "3")));
  job.send(0, entries.update({{"code", "b"}, {"note", "meanwhile"}}));
  CHECK(job.run_to_end(1).at("rows_held") == 1);
  job.succeed("held retry", "", 1);
  expected["a"] = entry("a", "3");
  CHECK(documents_in(job.name) == expected);

  ask_index(job.name, "PUT", "/_mapping",
            json::parse(R"({"properties":{"word":{"type":"long","ignore_malformed":true}}})"));
  job.succeed("held retry");
  expected["b"] = entry("b", "many", "meanwhile");
  CHECK(documents_in(job.name) == expected);
  CHECK(job.held().empty());
}

/// Passes on every second item of a bulk request, and answers 429 for the others.
web_reply take_half(const std::string& url, web_request request) {
  std::istringstream items{std::exchange(request.body, "")};
  std::size_t count = 0;
  for (std::string action, source; std::getline(items, action) && std::getline(items, source);)
    if (count++ % 2 == 1)
      request.body.append(action).append("\n").append(source).append("\n");
  const json taken = count > 1 ? json::parse(call(url, request).body).at("items") : json{};
  const json refused =
      json::parse(R"({"index":{"status":429,"error":{"type":"rejected_execution_exception"}}})");
  json answers;
  for (std::size_t index = 0; index < count; ++index)
    answers.push_back(index % 2 == 1 ? taken.at(index / 2) : refused);
  return {200, json{{"errors", true}, {"items", answers}}.dump()};
}

TEST_CASE("429 for a request, or for some of its items, loses nothing") {
  if (sink_names({"opensearch"}).empty())
    return;
  sink_trial job{"opensearch"};
  const bool is_for_items = GENERATE(false, true);
  CAPTURE(is_for_items);
  // More than the connector takes by itself before it tells its caller.
  std::atomic<int> refusals = 8;
  const proxy busy{[&](const web_request& request) {
    if (!request.target.starts_with("/" + job.name + "/_bulk") || refusals-- <= 0)
      return call(job.target->url, request);
    return is_for_items ? take_half(job.target->url, request) : web_reply{429, "{}"};
  }};
  job.url = busy.in_place_of(job.url);
  job.keys = "lanes = 1";
  std::vector<json> expected;
  for (int id = 0; id < 300; ++id)
    job.send(id % 3, entries.insert(expected.emplace_back(entry(std::to_string(id), "sent"))));
  CHECK(job.run_to_end().at("held") == 0);
  CHECK(refusals < 0);
  CHECK(job.rows() == listed(expected));
}

TEST_CASE("changes that the index has had before a crash are counted as stale") {
  if (sink_names({"opensearch"}).empty())
    return;
  sink_trial job{"opensearch"};
  for (const char* code : {"a", "b", "c"})
    job.send(0, entries.insert(entry(code, "once")));
  trap between{job.url, job.name};
  job.url = between.url();
  auto crashing = job.start();
  REQUIRE(eventually([&] { return between.has_caught() || crashing->has_ended(); }));
  crashing.reset();
  between.deliver();
  const std::size_t stored = job.rows().size();
  REQUIRE(stored > 0);

  job.go_direct();
  job.send(0, entries.insert(entry("d", "once")));
  const json counts = job.run_to_end();
  CHECK(counts.at("stale") == stored);
  CHECK(counts.at("written") == 4);
  CHECK(job.rows().size() == 4);
}

TEST_CASE("a change that is stale in HBase still reaches the index that a crash kept it from") {
  if (sink_names({"hbase+search"}).empty())
    return;
  sink_trial job{"hbase+search"};
  job.send(0, entries.insert(entry("a", "one", "kept")));
  job.run_to_end();
  trap between{server("opensearch").value(), job.name};
  job.keys = "search = '" + between.url() + "'";
  // A whole image would be written again, and so would not be stale.
  job.send(0, entries.update({{"code", "a"}, {"word", "two"}}));
  auto crashing = job.start();
  REQUIRE(eventually([&] { return between.has_caught() || crashing->has_ended(); }));
  crashing.reset();
  between.drop();

  job.go_direct();
  CHECK(job.run_to_end().at("stale") == 1);
  CHECK(job.rows() == listed({entry("a", "two", "kept")}));
}

TEST_CASE("a family that would lose cells is refused") {
  if (sink_names({"hbase"}).empty())
    return;
  sink_trial job{"hbase"};
  const auto [attribute, setting] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"TTL", "86400"}, {"NEW_VERSION_BEHAVIOR", "true"}}));
  create_table(job, {{attribute, setting}});
  job.send(0, entries.insert(entry("a", "one")));
  require_refusal(job, attribute);
  CHECK(job.rows().empty());
}

TEST_CASE("an index that confirms writes before they are on disk is refused") {
  if (sink_names({"opensearch"}).empty())
    return;
  sink_trial job{"opensearch"};
  ask_index(job.name, "PUT", "", {{"settings", {{"index.translog.durability", "async"}}}});
  job.send(0, entries.insert(entry("a", "one")));
  require_refusal(job, "index.translog.durability");
  ask_index(job.name, "PUT", "/_settings", {{"index.translog.durability", "request"}});
  job.run_to_end();
  CHECK(job.rows() == listed({entry("a", "one")}));
}

TEST_CASE("an unfit index that only a message names stops the job, which says why") {
  if (sink_names({"opensearch"}).empty())
    return;
  sink_trial job{"opensearch"};
  ask_index(job.name, "PUT", "", {{"settings", {{"index.translog.durability", "async"}}}});
  job.rules = "[[tables]]\nfrom = 'shop." + job.name + "*'\nto = '{table}'";
  job.send(0, source_table{job.name, entries.key, entries.types}.insert(entry("a", "one")));
  const ending stopped = job.command("run", "--until-end");
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, mentions("index.translog.durability"));
  CHECK(ask_index(job.name, "POST", "/_mget", {{"ids", {"a"}}})["docs"][0]["found"] == false);
}

TEST_CASE("versions of a higher epoch are refused, until a rewind takes one above them") {
  const lines kinds = sink_names({"opensearch", "hbase"});
  if (kinds.empty())
    return;
  const std::string kind = GENERATE_REF(from_range(kinds));
  CAPTURE(kind);
  sink_trial job{kind};
  job.send(0, entries.insert(entry("a", "one")));
  job.run_to_end();
  const std::int64_t version = (std::int64_t{9} << 48) + 1000;
  if (kind == "hbase") {
    const json cell{
        {"column", to_base64("d:word")}, {"timestamp", version}, {"$", to_base64("foreign")}};
    const json stored{{"key", to_base64("a")}, {"Cell", json::array({cell})}};
    ask_table(job.name, "PUT", "/row", {{"Row", json::array({stored})}});
  } else {
    ask_index(job.name, "PUT", "/_doc/a?version_type=external&version=" + std::to_string(version),
              entry("a", "foreign"));
  }
  job.send(0, entries.update(entry("a", "two")));
  require_refusal(job, "epoch 9");
  CHECK_THAT(job.command("check").err, mentions("rewind --keep-offsets --apply"));
  CHECK(job.rows() == listed({entry("a", "foreign")}));

  job.succeed("rewind", "--keep-offsets --apply");
  job.succeed("check");
  CHECK(job.run_to_end().at("read") == 1);
  CHECK(job.rows() == listed({entry("a", "two")}));
}

TEST_CASE("a store is reached over TLS with a login, and a wrong one is refused and not printed") {
  const auto certificates = server("certificates");
  if (!certificates)
    return;
  const lines kinds = sink_names({"opensearch", "hbase"});
  if (kinds.empty())
    return;
  const std::string kind = GENERATE_REF(from_range(kinds));
  const bool has_key = kind == "opensearch" && GENERATE(false, true);
  CAPTURE(kind, has_key);
  sink_trial job{kind};
  const std::string secret = unique_name();
  const std::string wanted = has_key ? "ApiKey " + secret : "Basic " + to_base64("ann:" + secret);
  std::atomic<int> requests = 0;
  const proxy door{[&](const web_request& request) {
                     ++requests;
                     return request.authorization == wanted
                                ? call(job.target->url, request)
                                : web_reply{401, json{{"error", request.authorization}}.dump()};
                   },
                   certificates};
  const auto attempt = [&](const std::string& given, const std::string& authority) {
    job.variables = {"SECRET=" + given};
    job.url = kind + (has_key ? "://" : "://ann:${SECRET}@") +
              "localhost:" + std::to_string(door.port()) + "?tls=verify&ca=" + *certificates +
              authority;
    job.keys = has_key ? "options = { api_key = '${SECRET}' }" : "";
    const ending end = job.command("run", "--until-end");
    CHECK_THAT(end.out + end.err, !mentions(given) && !mentions(to_base64("ann:" + given)));
    return end;
  };
  job.send(0, entries.insert(entry("a", "one")));

  const ending distrusted = attempt(secret, "/stranger.pem");
  CHECK(distrusted.status > 1);
  CHECK_THAT(distrusted.err, mentions("certificate"));
  CHECK(requests == 0);
  const ending refused = attempt(unique_name(), "/authority.pem");
  CHECK(refused.status > 1);
  CHECK_THAT(refused.err, mentions("status 401"));
  CHECK(attempt(secret, "/authority.pem").status == 0);
  CHECK(job.rows() == listed({entry("a", "one")}));
}

} // namespace
} // namespace penstock::test
