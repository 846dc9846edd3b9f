// copy, verify, repair, held and status, on the stores.
#include "tests/pipelines/store_trial.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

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
