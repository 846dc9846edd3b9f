#include "tests/migration/sharded_trial.hpp"

namespace penstock::test {
namespace {

TEST_CASE("ids maps each shard's old ids to the new ones, and names the tables that have them") {
  const std::string engine = GENERATE(from_range(engines()));
  sharded_trial job{
      engine,
      engine,
      {fmt::format("CREATE TABLE orders (id INTEGER PRIMARY KEY {}, code CHAR(2) NOT NULL UNIQUE)",
                   engine == "sqlite" ? "" : "AUTO_INCREMENT"),
       "CREATE TABLE bills (paid_for INTEGER, FOREIGN KEY (paid_for) REFERENCES orders (id))",
       "CREATE TABLE items (order_id INTEGER)"}};
  job.east.run("INSERT INTO orders VALUES (1, 'e1'), (2, 'e2')");
  job.west.run("INSERT INTO orders VALUES (1, 'w1')");
  job.rules = "[[tables]]\nfrom = 'SHOP.orders'\nto = 'NEW.orders'\n";
  CHECK_THAT(job.command("ids").err, mentions("no rule drops"));
  job.rules += "drop = ['id']\nkey = ['code']";
  CHECK(job.command("ids").status == 2);
  REQUIRE(job.command("schema create --apply").status == 0);
  job.target.run("INSERT INTO orders VALUES (10, 'w1'), (11, 'e1')");

  const ending partial = job.command("ids");
  lines pairs;
  for (const auto line : absl::StrSplit(partial.out, '\n', absl::SkipEmpty{})) {
    const auto pair = nlohmann::json::parse(line);
    pairs.push_back(pair["source"].get<std::string>() + pair["old"].dump() + pair["key"].dump() +
                    pair["new"].dump());
  }
  CHECK(pairs == lines{R"(east{"id":"1"}{"code":"e1"}{"id":"11"})",
                       R"(east{"id":"2"}{"code":"e2"}null)",
                       R"(west{"id":"1"}{"code":"w1"}{"id":"10"})"});
  CHECK(partial.status == 1);
  CHECK_THAT(partial.err, mentions("bills refers to") && mentions("items seems to refer to"));

  job.target.run("INSERT INTO orders (code) VALUES ('e2')");
  const ending whole = job.command("ids --json");
  CHECK(whole.status == 0);
  CHECK_THAT(whole.out, mentions(R"({"mapped":3,"unmapped":0,)"));
}

} // namespace
} // namespace penstock::test
