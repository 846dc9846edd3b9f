#include "tests/pipelines/job_trial.hpp"
#include "tests/pipelines/stores.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

namespace penstock::test {
namespace {

const canal_table orders{"orders", {{"id", "int"}, {"state", "varchar(20)"}}};
const canal_table items{"items", {{"id", "int"}, {"order_id", "int"}, {"sku", "varchar(20)"}}};
const canal_table payments{"payments", {{"id", "int"}, {"order_id", "int"}, {"cents", "int"}}};
const canal_table parcels{"parcels", {{"id", "int"}, {"order_id", "int"}, {"city", "varchar(20)"}}};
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

struct layout {
  bool has_cells;
  bool has_documents;
};

/// Those that this machine has the servers for: OpenSearch, HBase, and the first behind the second.
std::vector<layout> layouts() {
  std::vector<layout> present;
  const bool has_source = !server_engines().empty();
  const bool has_search = server("opensearch").has_value();
  const bool has_hbase = server("hbase").has_value();
  for (const layout each : {layout{false, true}, {true, false}, {true, true}})
    if (has_source && (has_hbase || !each.has_cells) && (has_search || !each.has_documents))
      present.push_back(each);
  return present;
}

/// A database whose changes the test publishes as Canal would, and a store.
struct store_trial : job_trial {
  explicit store_trial(layout of, const std::string& engine = server_engines().front())
      : source{engine} {
    endpoints = fmt::format("[sources.old]\nurl = '{}'\n[targets.new]\nurl = '{}'\n", source.url(),
                            server(of.has_cells ? "hbase" : "opensearch").value());
    if (of.has_cells)
      cells.emplace(server("hbase").value(), name);
    if (of.has_documents)
      index.emplace(server("opensearch").value(), name);
    if (cells && index)
      endpoints += fmt::format("search = '{}'\n", server("opensearch").value());
    source.run("SET sql_mode = '', time_zone = '+00:00'");
  }

  void add(const canal_table& table, const std::string& tuples, const std::string& keys = "") {
    source.run(table.definition());
    if (!tuples.empty())
      source.run(fmt::format("INSERT INTO {} VALUES {}", table.name, tuples));
    rules += fmt::format("[[tables]]\nfrom = '{}.{}'\nto = '{}'\n{}\n", source.name(), table.name,
                         name, keys);
  }

  json image(const canal_table& table, int id) {
    json row;
    for (const auto& [column, type] : table.columns) {
      std::string sent = column;
      if (type == "blob")
        sent = fmt::format("CONVERT(CONVERT({} USING latin1) USING utf8mb4)", column);
      else if (type.starts_with("enum") || type.starts_with("set") || type.starts_with("bit"))
        sent += " + 0";
      const std::string text =
          source.run(fmt::format("SELECT {} FROM {} WHERE id = {}", sent, table.name, id)).at(0);
      row[column] = text == "NULL" ? json{} : json(text);
    }
    return row;
  }

  void publish(canal_table table, const std::string& type, const json& row, const json& old = {}) {
    table.database = source.name();
    send(table.message(type, row, old), std::stoi(row.at("id").get<std::string>()) % 2);
  }

  void insert(const canal_table& table, int id, const std::string& rest) {
    source.run(fmt::format("INSERT INTO {} VALUES ({}, {})", table.name, id, rest));
    publish(table, "INSERT", image(table, id));
  }

  void update(const canal_table& table, int id, const std::string& column,
              const std::string& value) {
    const json old{{column, image(table, id).at(column)}};
    source.run(fmt::format("UPDATE {} SET {} = {} WHERE id = {}", table.name, column, value, id));
    publish(table, "UPDATE", image(table, column == "id" ? std::stoi(value) : id), old);
  }

  void erase(const canal_table& table, int id) {
    publish(table, "DELETE", image(table, id));
    source.run(fmt::format("DELETE FROM {} WHERE id = {}", table.name, id));
  }

  /// Each store has just these orders, each as `1 paid`.
  void check_orders(const lines& expected) const {
    const auto spell = [](const json& rows, const char* field) {
      lines found;
      for (const auto& [id, row] : rows.items())
        if (row.contains(field))
          found.push_back(id + " " + row.at(field).template get<std::string>());
      return found;
    };
    if (index)
      CHECK(spell(index->documents(), "state") == expected);
    if (cells)
      CHECK(spell(cells->rows(), "d:state") == expected);
  }

  database source;
  std::optional<search_index> index;
  std::optional<hbase_table> cells;
};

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

const lines planted{R"(different NAME {"id":"1"} state)", R"(extra NAME {"id":"9"})",
                    R"(missing NAME {"id":"2"})"};

void plant(const search_index& index) {
  index.rewrite("1", "1", {{"state", "damaged"}});
  index.remove("2");
  index.rewrite("3", "9", {{"id", 9}});
}

TEST_CASE("verify finds what was damaged in a store, repair cures it, and the stream goes on") {
  for (const layout each : layouts()) {
    CAPTURE(each.has_cells, each.has_documents);
    store_trial job{each};
    job.add(orders, "(1, 'new'), (3, 'new')");
    job.expect(0, "copy");
    job.insert(orders, 2, "'new'");
    job.run_to_end();
    if (job.index)
      plant(*job.index);
    if (job.cells) {
      job.cells->rewrite("1", "1", {{"d:state", "damaged"}});
      job.cells->remove("2");
      job.cells->rewrite("3", "9", {{"d:id", "9"}});
    }
    CHECK(job.differences() == planted);
    CHECK(job.expect(1, "status").at("differences") == 3);
    job.expect(1, "repair");
    job.check_orders({"1 damaged", "3 new", "9 new"});

    CHECK(job.expect(0, "repair", "--apply").at("repaired") == 3);
    job.check_orders({"1 new", "2 new", "3 new"});
    CHECK(job.differences().empty());
    job.expect(0, "status");

    job.update(orders, 1, "state", "'paid'");
    job.erase(orders, 2);
    job.insert(orders, 9, "'paid'");
    job.run_to_end();
    job.check_orders({"1 paid", "3 new", "9 paid"});
  }
}

TEST_CASE("damage to only the index behind HBase is found and cured") {
  for (const layout each : layouts()) {
    if (!each.has_cells || !each.has_documents)
      continue;
    store_trial job{each};
    job.add(orders, "(1, 'new'), (2, 'new'), (3, 'new')");
    job.expect(0, "copy");
    plant(*job.index);
    CHECK(job.differences() == lines{R"(different NAME {"id":"1"} state)",
                                     R"(different NAME {"id":"2"} state)",
                                     R"(extra NAME {"id":"9"})"});
    job.expect(0, "repair", "--apply");
    job.check_orders({"1 new", "2 new", "3 new"});
    CHECK(job.differences().empty());
  }
}

void add_family(store_trial& job) {
  job.add(orders, "(1, 'new'), (2, 'new'), (3, 'new')");
  job.add(items,
          "(10, 1, 'tea'), (9, 1, 'cup'), (20, 2, 'pot'), (30, NULL, 'lost'), (40, 4, 'early')",
          "parent = 'order_id'");
  job.add(payments, "(5, 1, 950)", "parent = 'order_id'\nfield = 'payment'\nshape = 'object'");
  job.add(parcels, "(6, 2, 'Oslo')",
          "parent = 'order_id'\nshape = 'flat'\nrename = { id = 'parcel_id' }");
}

TEST_CASE("copy and the stream join tables into the same documents") {
  for (const layout each : layouts()) {
    CAPTURE(each.has_cells, each.has_documents);
    store_trial job{each};
    add_family(job);
    job.expect(0, "copy");
    CHECK(job.differences().empty());
    if (job.index)
      CHECK(job.index->documents() == json::parse(R"({
        "1": {"id":1, "state":"new", "items":[{"id":9,"sku":"cup"}, {"id":10,"sku":"tea"}],
              "payment":{"id":5,"cents":950}},
        "2": {"id":2, "state":"new", "items":[{"id":20,"sku":"pot"}], "parcel_id":6, "city":"Oslo"},
        "3": {"id":3, "state":"new"}})"));

    job.update(items, 10, "order_id", "3");
    job.update(items, 20, "order_id", "NULL");
    job.update(items, 30, "order_id", "3");
    job.update(payments, 5, "cents", "NULL");
    job.update(parcels, 6, "order_id", "1");
    job.insert(items, 50, "NULL, 'lost'");
    job.insert(orders, 4, "'paid'");
    job.erase(items, 9);
    job.run_to_end();
    CHECK(job.differences("--changed").empty());
    CHECK(job.differences().empty());
    job.check_orders({"1 new", "2 new", "3 new", "4 paid"});
    if (job.index)
      CHECK(job.index->documents() == json::parse(R"({
        "1": {"id":1, "state":"new", "items":[], "payment":{"id":5,"cents":null},
              "parcel_id":6, "city":"Oslo"},
        "2": {"id":2, "state":"new", "items":[]},
        "3": {"id":3, "state":"new", "items":[{"id":10,"sku":"tea"}, {"id":30,"sku":"lost"}]},
        "4": {"id":4, "state":"paid", "items":[{"id":40,"sku":"early"}]}})"));
    if (job.cells)
      CHECK(json::parse(job.cells->rows().at("3").at("d:items/30").get<std::string>()).at("row") ==
            json::parse(R"({"id":30,"sku":"lost"})"));
  }
}

TEST_CASE("verify and repair know each table of a joined document") {
  for (const layout each : layouts()) {
    CAPTURE(each.has_cells, each.has_documents);
    store_trial job{each};
    add_family(job);
    job.expect(0, "copy");
    const json documents = job.index ? job.index->documents() : json{};
    if (job.index) {
      job.index->rewrite("1", "1", {{"payment", {{"id", 5}, {"cents", 1}}}});
      job.index->rewrite("2", "2", {{"city", "Rome"}});
      CHECK(job.differences() ==
            lines{R"(different NAME/parcels {"order_id":"2","parcel_id":"6"} city)",
                  R"(different NAME/payment {"id":"5","order_id":"1"} cents)"});
      job.expect(0, "repair", "--apply");
      CHECK(job.index->documents() == documents);
    }

    if (job.cells)
      job.cells->remove("2");
    if (job.index)
      job.index->remove("2");
    job.source.run("UPDATE items SET order_id = 3 WHERE id = 9");
    job.source.run("UPDATE items SET sku = 'mint' WHERE id = 10");
    CHECK(job.differences() == lines{R"(different NAME/items {"id":"10","order_id":"1"} sku)",
                                     R"(extra NAME/items {"id":"9","order_id":"1"})",
                                     R"(missing NAME {"id":"2"})",
                                     R"(missing NAME/items {"id":"20","order_id":"2"})",
                                     R"(missing NAME/items {"id":"9","order_id":"3"})",
                                     R"(missing NAME/parcels {"order_id":"2","parcel_id":"6"})"});
    CHECK(job.differences("--tables " + job.name + "/parcels").size() == 1);
    job.expect(0, "repair", "--apply");
    CHECK(job.differences().empty());
    job.check_orders({"1 new", "2 new", "3 new"});
    if (job.index)
      CHECK(job.index->documents().at("2") == documents.at("2"));
  }
}

TEST_CASE("verify --changed compares the stream's keys, and copy --replace reloads a store") {
  for (const layout each : layouts()) {
    CAPTURE(each.has_cells, each.has_documents);
    store_trial job{each};
    job.add(orders, "(1, 'new'), (2, 'new'), (3, 'new')");
    job.expect(0, "copy");
    CHECK(job.differences().empty());
    job.update(orders, 1, "state", "'paid'");
    job.erase(orders, 3);
    job.insert(orders, 4, "'new'");
    job.run_to_end();
    job.source.run("UPDATE orders SET state = 'unsent'");
    job.source.run("INSERT INTO orders VALUES (3, 'unsent')");
    job.source.run("DELETE FROM orders WHERE id = 4");
    CHECK(job.differences("--changed") == lines{R"(different NAME {"id":"1"} state)",
                                                R"(extra NAME {"id":"4"})",
                                                R"(missing NAME {"id":"3"})"});

    CHECK_THAT(job.expect(2, "copy", "--restart").dump(), mentions("--replace"));
    CHECK(job.expect(0, "copy", "--replace").at("removed") == 1);
    job.check_orders({"1 unsent", "2 unsent", "3 unsent"});
    CHECK(job.differences("--changed").empty());

    job.update(orders, 1, "state", "'sent'");
    job.run_to_end();
    job.check_orders({"1 sent", "2 unsent", "3 unsent"});
  }
}

TEST_CASE("a late write of copy neither revives a deleted row nor undoes an update") {
  for (const layout each : layouts()) {
    CAPTURE(each.has_cells, each.has_documents);
    store_trial job{each};
    job.add(orders, "(1, 'new'), (2, 'new'), (3, 'new')");
    const std::string url = server(each.has_cells ? "hbase" : "opensearch").value();
    slow_write chunk{url, job.name};
    const std::string direct = job.endpoints;
    job.endpoints.replace(direct.find(url), url.size(), chunk.url());
    const auto copy = job.start("copy");
    REQUIRE(eventually([&] { return chunk.has_begun() || copy->has_ended(); }));
    INFO(copy->log());
    REQUIRE(chunk.has_begun());

    job.endpoints = direct;
    job.erase(orders, 2);
    job.update(orders, 3, "state", "'paid'");
    job.run_to_end();
    chunk.deliver();
    if (job.cells)
      CHECK(!job.cells->rows().contains("2"));
    if (job.index)
      CHECK(!job.index->documents().contains("2"));

    chunk.answer();
    CHECK(copy->finish().status == 0);
    job.check_orders({"1 new", "3 paid"});
  }
}

TEST_CASE("a changed primary key is rechecked, whichever partition is read first") {
  for (const layout each : layouts()) {
    CAPTURE(each.has_cells, each.has_documents);
    store_trial job{each};
    job.add(orders, "(2, 'old')");
    job.expect(0, "copy");

    // The new row 2 is applied first, and then deleted by the late move of the old one.
    job.source.run("INSERT INTO orders VALUES (1, 'old')");
    job.update(orders, 2, "state", "'new'");
    job.run_to_end();
    job.publish(orders, "UPDATE", job.image(orders, 1), {{"id", "2"}});
    job.run_to_end();
    job.check_orders({"1 old", "2 new"});

    job.update(orders, 2, "id", "5");
    job.run_to_end();
    job.check_orders({"1 old", "5 new"});
    CHECK(job.held().empty());
  }
}

TEST_CASE("held and status read a store's own records, with no local state") {
  for (const layout each : layouts()) {
    CAPTURE(each.has_cells, each.has_documents);
    store_trial job{each};
    job.add(orders, "", "filters = [{ lua = 'row.state = row.state:upper()' }]");
    job.insert(orders, 1, "'new'");
    job.insert(orders, 2, "NULL");
    job.insert(orders, 3, "NULL");
    job.insert(orders, 4, "NULL");
    job.run_to_end(1);
    job.insert(orders, 5, "'new'");
    std::filesystem::remove_all(job.folder.path() / "var");

    const json status = job.expect(1, "status");
    CHECK(status.at("rows_held") == 3);
    CHECK(status.at("lag") == 1);
    CHECK(job.held() ==
          lines{R"(script {"id":"2"})", R"(script {"id":"3"})", R"(script {"id":"4"})"});
    CHECK(job.expect(1, "held retry").at("released") == 0);

    job.update(orders, 4, "state", "'paid'");
    CHECK(job.run_to_end(1).at("rows_held") == 2);
    const std::string id =
        json::parse(job.command("held list", "--json").out).at("rows").at(0).at("id");
    CHECK(job.expect(1, "held drop", "--id " + id).at("rows_held") == 2);
    CHECK(job.expect(1, "held drop", "--apply --id " + id).at("rows_held") == 1);
    job.expect(0, "held drop", "--apply --table " + job.name);
    CHECK(job.expect(0, "status").at("lag") == 0);
    job.check_orders({"1 NEW", "4 PAID", "5 NEW"});
  }
}

TEST_CASE("held retry writes a document once the index takes it") {
  for (const layout each : layouts()) {
    if (!each.has_documents)
      continue;
    CAPTURE(each.has_cells);
    store_trial job{each};
    job.index->create(json::parse(R"({"dynamic":"strict","properties":{"id":{"type":"long"}}})"));
    job.add(orders, "");
    job.insert(orders, 1, "'new'");
    job.run_to_end(1);
    CHECK_THAT(job.command("held list").out, mentions("strict_dynamic_mapping_exception"));
    job.expect(1, "held retry");
    CHECK(job.index->documents().empty());

    job.index->extend(json::parse(R"({"properties":{"state":{"type":"keyword"}}})"));
    CHECK(job.expect(0, "held retry").at("released") == 1);
    job.check_orders({"1 new"});
    CHECK(job.differences().empty());
  }
}

} // namespace
} // namespace penstock::test
