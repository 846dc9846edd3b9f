// What every sink does. sinks.cpp lists them, and PENSTOCK_SINK picks one by its name.

#include "tests/stores/sink_trial.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

TEST_CASE("a sink follows its rows through each kind of change, over restarts and a replay",
          "[contract]") {
  const std::string kind = GENERATE(from_range(sink_names()));
  CAPTURE(kind);
  sink_trial job{kind};
  // Each step is a run of its own, so that no change is merged into the next.
  const auto step = [&](const lines& messages, const std::vector<json>& expected) {
    CAPTURE(messages);
    for (const std::string& message : messages)
      job.send(0, message);
    CHECK(job.run_to_end().at("read") == messages.size());
    REQUIRE(job.rows() == listed(expected));
  };
  step({entries.insert(entry("a", "one", "kept")), entries.insert(entry("b", "two", "lost")),
        entries.insert(entry("c", "", nullptr))},
       {entry("a", "one", "kept"), entry("b", "two", "lost"), entry("c", "", nullptr)});
  step({entries.update(entry("a", "uno", "kept"), {{"word", "one"}}),
        entries.erase(entry("b", "two", "lost")),
        entries.update(entry("c", nullptr, ""), {{"word", ""}, {"note", nullptr}})},
       {entry("a", "uno", "kept"), entry("c", nullptr, "")});
  const std::vector<json> last{entry("a", "eins", "kept"), entry("b", "again", nullptr),
                               entry("c", "part", "")};
  step({entries.update({{"code", "a"}, {"word", "eins"}}), entries.insert(entry("b", "again")),
        entries.update({{"code", "c"}, {"word", "part"}}), entries.insert(entry("d", "brief")),
        entries.erase(entry("d", "brief"))},
       last);
  step({}, last);

  job.succeed("rewind", "--to-earliest --apply");
  CHECK(job.run_to_end().at("read") == 11);
  CHECK(job.rows() == listed(last));

  // Without a source to ask, the old key stays held for a recheck.
  job.send(0, entries.update(entry("e", "eins", "kept"), {{"code", "a"}}));
  job.send(0, entries.update({{"code", "b"}, {"word", nullptr}}));
  CHECK(job.run_to_end(1).at("rows_held") == 1);
  CHECK(job.held().at(0).at("reason") == "recheck");
  CHECK(job.rows() ==
        listed({entry("e", "eins", "kept"), entry("b", nullptr), entry("c", "part", "")}));
}

TEST_CASE("a sink keeps awkward keys apart, and awkward text as it is", "[contract]") {
  const std::string kind = GENERATE(from_range(sink_names()));
  CAPTURE(kind);
  sink_trial job{kind};
  const lines awkward{"a",       "A",        "*",        "a*",      "a,b",      "a/b",
                      "%",       "%2F",      "%25",      "a:b",     ":",        "a b",
                      "a+b",     "?x=1&y#z", "schema",   "scanner", "multiget", "exists",
                      "..",      "_bulk",    "naïve 茶", "🫖",      "it's",     "\"q\"",
                      "back\\n", "a\nb",     "a\r\tb",   "null",    "{\"a\":1}"};
  std::vector<json> expected;
  for (const std::string& text : awkward)
    job.send(0, entries.insert(expected.emplace_back(entry(text, text, "first"))));
  job.run_to_end();
  REQUIRE(job.rows() == listed(expected));

  // A partial image finds its row by the key, and a delete must hit no other.
  for (const std::size_t half : {0U, 1U}) {
    expected.clear();
    for (std::size_t index = 0; index < awkward.size(); ++index) {
      const std::string& text = awkward[index];
      if (index % 2 == half) {
        job.send(0, entries.erase(entry(text, text)));
        continue;
      }
      expected.push_back(entry(text, text, text));
      job.send(0, half == 0 ? entries.update({{"code", text}, {"note", text}})
                            : entries.insert(expected.back()));
    }
    job.run_to_end();
    CHECK(job.rows() == listed(expected));
  }
}

TEST_CASE("a node whose claim another has taken writes nothing to a sink", "[contract]") {
  const std::string kind = GENERATE(from_range(sink_names()));
  CAPTURE(kind);
  sink_trial job{kind};
  job.send(0, entries.insert(entry("a", "one")));
  const auto fenced = job.start();
  REQUIRE(eventually([&] { return job.has_caught_up() || fenced->has_ended(); }));
  REQUIRE_FALSE(fenced->has_ended());
  job.run_to_end();
  job.send(0, entries.update(entry("a", "two")));
  job.send(0, entries.insert(entry("b", "two")));
  CHECK(fenced->finish().status == 3);
  CHECK(job.rows() == listed({entry("a", "one")}));
  CHECK(job.run_to_end().at("read") == 2);
  CHECK(job.rows() == listed({entry("a", "two"), entry("b", "two")}));
}

TEST_CASE("a sink holds the row on which a script fails, until a later image replaces it",
          "[contract]") {
  const std::string kind = GENERATE(from_range(sink_names()));
  CAPTURE(kind);
  sink_trial job{kind};
  job.stream += "row_image = 'full'";
  job.rules = job.rule_for(entries, "filters = [{ lua = 'row.word = row.word:upper()' }]");
  job.send(0, entries.insert(entry("a", "one")));
  job.run_to_end();
  job.send(0, entries.update(entry("a", nullptr), {{"word", "one"}}));
  job.send(0, entries.insert(entry("b", "two")));
  CHECK(job.run_to_end(1).at("rows_held") == 1);
  CHECK(job.rows() == listed({entry("a", "ONE"), entry("b", "TWO")}));
  const json held = job.held();
  REQUIRE(held.size() == 1);
  CHECK(held[0].at("reason") == "script");
  CHECK(held[0].at("origin") == "p0@1");

  job.send(0, entries.update(entry("a", "three"), {{"word", nullptr}}));
  CHECK(job.run_to_end().at("rows_held") == 0);
  CHECK(job.rows() == listed({entry("a", "THREE"), entry("b", "TWO")}));
}

} // namespace
} // namespace penstock::test
