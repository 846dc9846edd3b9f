// Each type of column, as the stores keep it.
#include "tests/pipelines/store_trial.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

namespace penstock::test {
namespace {

const canal_table kinds{"kinds",
                        {{"id", "int"},
                         {"order_id", "int"},
                         {"amount", "decimal(30,10)"},
                         {"rough", "float"},
                         {"fine", "double"},
                         {"huge", "bigint unsigned"},
                         {"moment", "datetime(6)"},
                         {"instant", "timestamp"},
                         {"day", "date"},
                         {"span", "time(3)"},
                         {"raw", "blob"},
                         {"tree", "json"},
                         {"size", "enum('s','m','l')"},
                         {"tags", "set('a','b')"},
                         {"flags", "bit(10)"},
                         {"words", "text"}}};

/// For each column of `kinds` after the first two.
const lines specimens{
    R"(12345678901234567890.0123456789, 0.1, 0.30000000000000004, 18446744073709551615,
       '2031-04-02 09:00:00.000120', '2031-04-02 09:00:00', '2031-04-02', '-838:59:58.5', X'00FF41',
       '{"a": [1, "é"]}', 'm', 'a,b', 513, 'a "b"\\\n😀 ')",
    R"(0, -3.4e38, 1e-300, 0, '0000-00-00 00:00:00', '0000-00-00 00:00:00', '0000-00-00', '00:00:00',
       '', 'null', 's', '', 0, '')",
    "NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL"};

/// Copies the specimens as rows 1 to 3, and streams them as rows 4 to 6.
void load_specimens(store_trial& job) {
  for (int id = 1; const std::string& values : specimens)
    job.source.run(fmt::format("INSERT INTO kinds VALUES ({}, 7, {})", id++, values));
  job.expect(0, "copy");
  for (int id = 4; const std::string& values : specimens)
    job.insert(kinds, id++, "7, " + values);
  job.run_to_end();
  CHECK(job.differences().empty());
}

void check_specimens(const json& rows) {
  REQUIRE(rows.size() == 2 * specimens.size());
  for (std::size_t place = 0; place < specimens.size(); ++place) {
    json streamed = rows[place + specimens.size()];
    for (const char* key : {"id", "d:id"})
      if (streamed.contains(key))
        streamed[key] = rows[place].at(key);
    CHECK(streamed == rows[place]);
  }
}

json values_of(const json& by_key) {
  json values = json::array();
  for (const json& each : by_key)
    values.push_back(each);
  return values;
}

void check_fields(const json& rows) {
  check_specimens(rows);
  json extreme = rows[0];
  CHECK(json::parse(extreme.at("tree").get<std::string>()) == json::parse(R"({"a":[1,"é"]})"));
  for (const char* field : {"id", "order_id", "tree"})
    extreme.erase(field);
  CHECK(extreme == json::parse(R"({"amount":12345678901234567890.0123456789, "rough":0.1,
      "fine":0.30000000000000004, "huge":18446744073709551615,
      "moment":"2031-04-02T09:00:00.00012", "instant":"2031-04-02T09:00:00Z", "day":"2031-04-02",
      "span":"-838:59:58.5", "raw":"AP9B", "size":"m", "tags":"a,b", "flags":513,
      "words":"a \"b\"\\\n😀 "})"));
  CHECK(rows[1].at("day") == "0000-00-00");
  CHECK(rows[1].at("words").get<std::string>().empty());
  CHECK(rows[2].at("words").is_null());
}

TEST_CASE("copy and the stream store every type alike, and verify agrees") {
  for (const layout each : layouts()) {
    for (const std::string& engine : server_engines()) {
      CAPTURE(each.has_cells, each.has_documents, engine);
      store_trial job{each, engine};
      job.add(kinds, "");
      load_specimens(job);
      if (job.index)
        check_fields(values_of(job.index->documents()));
      if (job.cells) {
        const json rows = values_of(job.cells->rows());
        check_specimens(rows);
        CHECK(rows[0].at("d:amount") == "12345678901234567890.0123456789");
        CHECK(rows[0].at("d:raw") == "AP9B");
        CHECK(rows[2].at("d:words").get<std::string>().empty());
      }

      job.source.run(
          "UPDATE kinds SET amount = amount + 0.0000000001, huge = huge - 1 WHERE id = 1");
      job.source.run("UPDATE kinds SET words = IF(id = 2, NULL, '') WHERE id IN (2, 3)");
      CHECK(job.differences() == lines{R"(different NAME {"id":"1"} amount huge)",
                                       R"(different NAME {"id":"2"} words)",
                                       R"(different NAME {"id":"3"} words)"});
    }
  }
}

TEST_CASE("a child row keeps every type too") {
  for (const layout each : layouts()) {
    CAPTURE(each.has_cells, each.has_documents);
    store_trial job{each, server_engines().back()};
    job.add(orders, "(7, 'new')");
    job.add(kinds, "", "parent = 'order_id'");
    load_specimens(job);
    if (job.index)
      check_fields(job.index->documents().at("7").at("kinds"));
  }
}

} // namespace
} // namespace penstock::test
