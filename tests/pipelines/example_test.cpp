#include "config/url.hpp"
#include "tests/pipelines/job_trial.hpp"
#include "tests/pipelines/stores.hpp"
#include "tests/rig/relay.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/topic.hpp"

#include <fmt/core.h>

#include <csignal>
#include <map>

namespace penstock::test {
namespace {

const canal_table example_orders{
    "orders", {{"id", "int"}, {"state", "varchar(20)"}, {"card", "varchar(20)"}, {"note", "text"}}};
const canal_table example_items{"items",
                                {{"id", "int"}, {"order_id", "int"}, {"sku", "varchar(20)"}}};

/// `crc32(id) % 16`, for the orders 0 to 19.
constexpr std::array salts{1, 7, 13, 11, 8, 14, 4, 2, 3, 5, 1, 7, 13, 11, 8, 14, 4, 2, 3, 5};

/// The orders and their items, as the source has them, and as each target should.
class shop {
public:
  static constexpr int partitions = 3;

  explicit shop(topic& stream) : stream_{&stream} {}

  /// Changes every order, deletes some and brings back others, and moves every item.
  void trade() {
    ++round_;
    const int count = static_cast<int>(salts.size());
    for (int id = 0; id < count; ++id) {
      const std::string text = std::to_string(id);
      put(example_items, items_, id,
          {{"id", text},
           {"order_id", std::to_string(((id / 2) + round_) % count)},
           {"sku", fmt::format("sku {}", round_)}});
      if ((id + round_) % 5 != 0) {
        put(example_orders, orders_, id,
            {{"id", text},
             {"state", fmt::format("round {}", round_)},
             {"card", fmt::format("411122223333{:04}", id)},
             {"note", "fragile"}});
      } else if (const auto gone = orders_.extract(id)) {
        stream_->send(id % partitions, example_orders.message("DELETE", gone.mapped()));
      }
    }
    stream_->flush();
  }

  [[nodiscard]] lines table_rows() const {
    lines all;
    for (const auto& [id, row] : orders_)
      all.push_back(fmt::format("{}|{}|{}|fragile", id, text(row, "state"), masked(id)));
    for (const auto& [id, row] : items_)
      all.push_back(fmt::format("{}|{}|{}", id, text(row, "order_id"), text(row, "sku")));
    return all;
  }

  [[nodiscard]] json documents() const {
    json all = json::object();
    for (const auto& [id, row] : orders_)
      all[text(row, "id")] = {{"id", id}, {"state", row.at("state")}, {"card", masked(id)}};
    for (const auto& [id, row] : items_)
      if (all.contains(text(row, "order_id")))
        all[text(row, "order_id")]["items"].push_back({{"id", id}, {"sku", row.at("sku")}});
    return all;
  }

  [[nodiscard]] json cells() const {
    json all = json::object();
    for (const auto& [id, row] : orders_)
      all[fmt::format("{:02}-{:010}", salts.at(static_cast<std::size_t>(id)), id)] = {
          {"d:id", row.at("id")},
          {"d:state", row.at("state")},
          {"d:card", masked(id)},
          {"d:note", "fragile"}};
    return all;
  }

private:
  static std::string text(const json& row, const char* column) { return row.at(column); }
  static std::string masked(int id) { return fmt::format("****{:04}", id); }

  void put(const canal_table& table, std::map<int, json>& rows, int id, const json& row) {
    const json old = std::exchange(rows[id], row);
    stream_->send(id % partitions, table.message(old.is_null() ? "INSERT" : "UPDATE", row, old));
  }

  topic* stream_;
  std::map<int, json> orders_;
  std::map<int, json> items_;
  int round_ = 0;
};

/// Whether an order without items has an empty list depends on which changes were merged.
json without_empty_lists(json documents) {
  for (json& each : documents)
    if (each.value("items", json{}) == json::array())
      each.erase("items");
  return documents;
}

std::string url_through(const relay& way, const char* scheme) {
  const std::string url = way.url();
  return fmt::format("{}://{}", scheme, url.substr(url.rfind('@') + 1));
}

TEST_CASE("the example job feeds three stores, and loses nothing while any one is away") {
  const auto brokers = server("kafka");
  const auto search_url = server("opensearch");
  const auto hbase_url = server("hbase");
  if (!brokers || !search_url || !hbase_url || !server("mysql"))
    return;
  database archive{"mysql"};
  archive.run(example_orders.definition());
  archive.run(example_items.definition());
  const std::string& name = archive.name();
  const search_index index{*search_url, name};
  const hbase_table table{*hbase_url, name};
  topic stream{*brokers, shop::partitions};
  std::array ways{relay{archive.address()}, relay{parse_url(*search_url, {})},
                  relay{parse_url(*hbase_url, {})}};

  // A copy, since the local state is kept beside the job file.
  scratch_folder folder;
  const auto example =
      std::filesystem::path{__FILE__}.parent_path() / "../../config/examples/search.toml";
  const std::string job_file = folder.write("search.toml", read_file(example));
  const lines variables{"JOB=" + name,
                        "BROKERS=" + *brokers,
                        "TOPIC=" + stream.name(),
                        "MYSQL_URL=" + ways[0].url(),
                        "SEARCH_URL=" + url_through(ways[1], "opensearch"),
                        "HBASE_URL=" + url_through(ways[2], "hbase"),
                        "ARCHIVE=" + name,
                        "ORDERS=" + name};
  process node{{"run", job_file}, variables};

  shop source{stream};
  const auto is_right = [&](std::size_t target) {
    if (target == 1)
      return without_empty_lists(index.documents()) == source.documents();
    if (target == 2)
      return table.rows() == source.cells();
    lines rows = archive.run("SELECT * FROM orders ORDER BY id");
    std::ranges::copy(archive.run("SELECT * FROM items ORDER BY id"), std::back_inserter(rows));
    return rows == source.table_rows();
  };
  const auto has_no_lag = [&] {
    return json::parse(process{{"status", job_file, "--json"}, variables}.finish().out)["lag"] == 0;
  };
  const auto await_all = [&] {
    const bool has_caught_up = eventually([&] { return node.has_ended() || has_no_lag(); });
    CAPTURE(node.log());
    REQUIRE((has_caught_up && !node.has_ended()));
    for (std::size_t target = 0; target < ways.size(); ++target) {
      CAPTURE(target);
      CHECK(is_right(target));
    }
  };

  source.trade();
  await_all();
  for (std::size_t away = 0; const std::string target : {"archive", "search", "details"}) {
    CAPTURE(away);
    source.trade();
    ways.at(away).set_down(true);
    source.trade();
    REQUIRE(node.logs("skipping nothing: target " + target));
    source.trade();
    CHECK(!is_right(away));
    ways.at(away++).set_down(false);
    source.trade();
    await_all();
    REQUIRE(eventually([&] {
      const std::string log = node.log();
      return log.find("takes writes again", log.rfind("in trouble")) != std::string::npos;
    }));
  }
  node.signal(SIGTERM);
  CHECK(node.finish().status == 0);
}

} // namespace
} // namespace penstock::test
