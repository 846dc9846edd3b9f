#include "tests/migration/sharded_trial.hpp"

#include <algorithm>

namespace penstock::test {
namespace {

struct audited {
  explicit audited(sharded_trial& job) {
    const ending done = job.command("audit --json");
    status = done.status;
    result = nlohmann::json::parse(done.out);
    std::map<std::string, int> rows;
    for (const auto& each : result.at("findings"))
      rows[each.at("kind")] += each.at("rows").get<int>();
    for (const auto& [kind, count] : rows)
      kinds.push_back(fmt::format("{} {}", kind, count));
  }

  int status = 0;
  nlohmann::json result;
  /// Each with its rows.
  lines kinds;
};

TEST_CASE("audit finds just the duplicates that the target's collation and prefix make") {
  const std::string engine = GENERATE(from_range(server_engines()));
  const std::string collation =
      GENERATE("utf8mb4_general_ci", "utf8mb4_unicode_ci", "utf8mb4_bin", "latin1_german2_ci", "");
  const std::string unpadded = engine == "mysql" ? "utf8mb4_0900_as_ci" : "utf8mb4_nopad_bin";
  sharded_trial job{"sqlite", engine, {"CREATE TABLE t (id INTEGER PRIMARY KEY, s TEXT)"}};
  job.target.run(fmt::format("CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(20) COLLATE {}, "
                             "UNIQUE (s(6)))",
                             collation.empty() ? unpadded : collation));
  const lines texts{"abc", "ABC", "x",    "x  ",  "é",       "e",       "aß",      "ass",
                    "ßa",  "ßb",  "long", "lone", "longest", "longesT", "y\u00A0", "y"};
  int id = 0;
  for (const std::string& text : texts)
    (++id % 2 == 0 ? job.east : job.west)
        .run(fmt::format("INSERT INTO t VALUES ({0}, '{1}'), (-{0}, NULL)", id, text));
  job.rules = "[[tables]]\nfrom = 'SHOP.t'\nto = 'NEW.t'";
  const audited found{job};

  // Each value is there at most twice, so the server refuses half of the rows that collide.
  for (const std::string& text : texts)
    job.target.run(fmt::format("INSERT IGNORE INTO t VALUES ({}, '{}')", ++id, text));
  const std::size_t refused = texts.size() - job.target.run("SELECT id FROM t").size();
  CHECK(found.kinds == lines{fmt::format("duplicate {}", 2 * refused)});
  CHECK(found.status == 1);
}

TEST_CASE("audit judges a target that is yet to be created, and origins cure its collisions") {
  const std::string engine = GENERATE(from_range(engines()));
  sharded_trial job{engine,
                    engine,
                    {"CREATE TABLE t (id INT PRIMARY KEY)", //
                     "INSERT INTO t VALUES (7)"}};
  job.rules = "[[tables]]\nfrom = 'SHOP.t'\nto = 'NEW.t'\n";
  const audited found{job};
  REQUIRE(found.kinds == lines{"duplicate 2"});
  const auto& example = found.result["findings"][0]["examples"][0];
  CHECK(example["key"]["id"] == "7");
  CHECK(example["holders"].size() == 2);
  job.rules += "origin = { region = '{source}' }";
  CHECK(audited{job}.status == 0);
}

TEST_CASE("audit predicts each shard's rows, and finds those that have none or the wrong one") {
  const std::string engine = GENERATE(from_range(engines()));
  sharded_trial job{engine, engine, {"CREATE TABLE t (id INT PRIMARY KEY, user_id INT)"}};
  job.east.run("INSERT INTO t VALUES (1, 0), (2, 2), (3, 4), (4, NULL), (5, -1)");
  job.west.run("INSERT INTO t VALUES (1, 1)");
  job.rules = "[[tables]]\nfrom = 'SHOP.t'\nto = 'NEW.t_{shard}'\nshard = 'user_id % 2'\n"
              "disjoint = true";
  REQUIRE(job.command("schema create --apply").status == 0);
  job.target.run("INSERT INTO t_1 VALUES (8, 1), (9, 2)");
  const audited found{job};
  CHECK(found.kinds == lines{"misplaced 1", "not_disjoint 2", "unroutable 2"});
  CHECK(found.result["tables"][0]["rows"] == 3);
  CHECK(found.result["tables"][1]["rows"] == 1);
  CHECK(found.result["spread"][0]["skew"] == 1.5);
}

TEST_CASE("audit reads past a page that ends among the rows of one key") {
  sharded_trial job{"sqlite", "sqlite", {"CREATE TABLE t (code INT, n INT)"}};
  job.east.run("WITH RECURSIVE c (n) AS (SELECT 1 UNION SELECT n + 1 FROM c WHERE n < 4100) "
               "INSERT INTO t SELECT iif(n BETWEEN 3990 AND 4009, 3990, n), n FROM c");
  job.east.run("INSERT INTO t VALUES (NULL, 0)");
  job.rules = "[[tables]]\nfrom = 'SHOP.t'\nto = 'NEW.t'\nkey = ['code']";
  const audited found{job};
  CHECK(found.kinds == lines{"duplicate 20", "keyless 0", "nullable_key 0", "unroutable 1"});
  CHECK(found.result["tables"][0]["rows"] == 4100);
}

TEST_CASE("audit suggests ALTERs that cure a business key, and runs none") {
  const std::string engine = GENERATE(from_range(server_engines()));
  const std::string orders = "CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY, code INT)";
  sharded_trial job{engine, engine, {}};
  job.east.run(orders);
  job.target.run(orders);
  job.east.run("CREATE TABLE items (id INT PRIMARY KEY, order_id INT)");
  job.more = fmt::format("[[tables]]\nfrom = '{}.orders'\nsources = ['east']\nto = '{}.orders'\n"
                         "drop = ['id']\nkey = ['code']",
                         job.east.name(), job.target.name());
  const audited found{job};
  CHECK(found.kinds == lines{"child 0", "keyless 0", "nullable_key 0"});
  CHECK(audited{job}.kinds == found.kinds);
  for (const auto& each : found.result["findings"])
    for (const std::string statement : each["statements"])
      job.target.run(statement); // Both sides are on this server.
  const audited cured{job};
  CHECK(cured.kinds == lines{"child 0"});
  CHECK(cured.status == 0);
}

TEST_CASE("audit finds a copy of a global table that has drifted") {
  sharded_trial job{"sqlite",
                    "sqlite",
                    {"CREATE TABLE t (id INT PRIMARY KEY, n INT)", //
                     "INSERT INTO t VALUES (1, 1), (2, 2)"}};
  job.more = "[[tables]]\nfrom = 'shop.t'\nglobal = true";
  CHECK(audited{job}.status == 0);
  job.west.run("UPDATE t SET n = 0 WHERE id = 2");
  CHECK(audited{job}.kinds == lines{"drift 1"});
}

} // namespace
} // namespace penstock::test
