// Several tables in one document.
#include "tests/pipelines/store_trial.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

const canal_table items{"items", {{"id", "int"}, {"order_id", "int"}, {"sku", "varchar(20)"}}};
const canal_table payments{"payments", {{"id", "int"}, {"order_id", "int"}, {"cents", "int"}}};
const canal_table parcels{"parcels", {{"id", "int"}, {"order_id", "int"}, {"city", "varchar(20)"}}};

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

} // namespace
} // namespace penstock::test
