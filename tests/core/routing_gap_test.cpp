#include "core/routing_gap.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

std::string gap(const std::vector<rule>& earlier, const std::vector<rule>& later,
                naming names = {}) {
  return find_routing_gap(earlier, later, names).value_or("none");
}

const rule whole_shop{.from = {"shop", "*"}};
const rule orders{.from = {"shop", "orders"}};

TEST_CASE("rules that do the same or less leave no gap") {
  CHECK(gap({whole_shop}, {whole_shop}) == "none");
  CHECK(gap({whole_shop}, {orders}) == "none");
  CHECK(gap({whole_shop}, {whole_shop, {.from = {"*", "tmp_*"}, .exclude = true}}) == "none");
  CHECK(gap({whole_shop}, {{.from = orders.from, .drop = {"fax"}, .rename = {{"a", "b"}}},
                           whole_shop}) == "none");
  CHECK(gap({orders}, {{.from = orders.from, .operations = {.deletes = false}}}) == "none");
  CHECK(gap({orders}, {{.from = orders.from, .to = {"other", "ORDERS"}}},
            {.has_databases = false, .ignores_case = true}) == "none");
}

TEST_CASE("a table, a place, a key, an operation or a column that is new leaves a gap") {
  CHECK_THAT(gap({orders}, {whole_shop}), mentions("is applied, and was left out"));
  CHECK(gap({orders}, {{.from = orders.from, .to = {"copy", "{table}"}}}) ==
        "shop.orders goes to copy.orders, and went to shop.orders");
  CHECK_THAT(gap({orders}, {{.from = orders.from, .key = {"number"}}}), mentions("another `key`"));
  CHECK_THAT(gap({{.from = orders.from, .operations = {.deletes = false}}}, {orders}),
             mentions("more `operations`"));
  CHECK_THAT(gap({{.from = orders.from, .drop = {"fax"}}}, {orders}), mentions("column fax"));
}

TEST_CASE("a rule that is removed may hand its tables to another") {
  CHECK_THAT(gap({whole_shop, {.from = orders.from, .to = {"old", "orders"}}}, {whole_shop}),
             mentions("went to old.orders"));
  CHECK_THAT(gap({whole_shop, {.from = {"*", "scratch_*"}, .exclude = true}}, {whole_shop}),
             mentions("shop.scratch_* is applied"));
  const rule logs{.from = {"shop", "log*"}};
  CHECK_THAT(gap({logs, {.from = {"shop", "*_backup"}, .exclude = true}}, {logs}),
             mentions("was left out"));
}

TEST_CASE("a rule for other targets keeps its tables from a wider one") {
  const std::vector<rule> rules{whole_shop,
                                {.from = orders.from, .targets = {"a"}},
                                {.from = orders.from, .drop = {"fax"}, .targets = {"b"}}};
  const std::vector<rule> of_b = rules_for_target(rules, "b");
  const std::vector<rule> of_c = rules_for_target(rules, "c");
  CHECK(best_rule(of_b, orders.from)->drop.size() == 1);
  CHECK(best_rule(of_c, orders.from)->exclude);
  CHECK_FALSE(best_rule(of_c, {"shop", "users"})->exclude);
}

} // namespace
} // namespace penstock::test
