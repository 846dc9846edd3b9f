#include "core/diagnostic.hpp"
#include "core/expression.hpp"
#include "core/move_plan.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

const lookup_tables lookups{
    {"regions", std::make_shared<const lookup_table>(lookup_table{{"BJ", "north"}})}};

/// With every column set to `cell`. An error's words stand for its result.
std::string result(const std::string& text, value cell = value::null()) {
  try {
    const expression formula{text, lookups};
    return formula.evaluate(std::vector(formula.columns().size(), cell)).value_or("NULL");
  } catch (const failure& bad) {
    return bad.problem().what;
  }
}

TEST_CASE("expressions give what Java and MySQL give") {
  CHECK(result("id % 4096", value{"18446744073709551615"}) == "4095");
  CHECK(result("id % 4", value{"-7"}) == "-3");
  CHECK(result("mod(id, 4)", value{"-7"}) == "1");
  CHECK(result("1 + 2 * 3 - 7 / 2") == "4");
  CHECK(result("id\u00A0%\u00A04", value{"7"}) == "3");
  CHECK(result("right(id, 4) % 10000", value{"202600120042"}) == "42");
  CHECK(result("substr(s, -3, 2)", value{"北京市朝阳"}) == "市朝");
  CHECK(result("crc32(s)", value{"MySQL"}) == "3259397556");
  CHECK(result("java_hash(s)", value{"polygenelubricants"}) == "-2147483648");
  CHECK(result("java_hash(s)", value{"😀"}) == "1772899");
  CHECK(result("java_long_hash(n)", value{"4294967297"}) == "0");
  CHECK(result("java_long_hash(n)", value{"-2"}) == "1");
  CHECK(result("LOOKUP(regions, `city`)", value{"BJ"}) == "north");
  CHECK(result("lookup(regions, city)", value{"bj"}) == "NULL");
}

TEST_CASE("conditions treat NULL as SQL does") {
  CHECK(result("a != 'x'") == "NULL");
  CHECK(result("a is null or a > 1") == "1");
  CHECK(result("a not in (1, null)", value{"2"}) == "NULL");
  CHECK(result("not (a > 9 and a < 10)", value{"9.5"}) == "0");
  CHECK(result("coalesce(a, 0) % 4") == "0");
  for (const char* text : {"'9' < '10'", "'-10' < '-9.5'", "'-0.1' < 0", "'1.25' < '1.5'",
                           "'2031-04-02' < '2031-10-01'", "'007' != '7'"})
    CHECK(result(text) == "1");
}

TEST_CASE("an expression is refused rather than guessed at") {
  using Catch::Contains;
  CHECK_THAT(result("id % 4", value{"12abc"}), Contains("needs a whole number"));
  CHECK_THAT(result("id % 4", value{"1.5"}), Contains("needs a whole number"));
  CHECK_THAT(result("1 / id", value{"0"}), Contains("divides by zero"));
  CHECK_THAT(result("id * id * id", value{"18446744073709551615"}), Contains("too large"));
  CHECK_THAT(result("id %"), Contains("ends where"));
  CHECK_THAT(result("md5(id)"), Contains("unknown function"));
  CHECK_THAT(result(std::string(100, '(') + "1" + std::string(100, ')')), Contains("nests"));
}

TEST_CASE("buckets move from the lowest, and tables without any go last and return first") {
  const std::vector<rule> rules{
      {.sync = bucketing{.formula = expression{"id % 4", {}}, .count = 4}}, {.sync = bucketing{}}};
  const auto moves = [&](const bucket_set& moved, const move_request& asked) {
    return to_string(choose_buckets(rules, moved, asked));
  };
  const bucket_set half{{"main", 0}, {"main", 1}};
  const bucket_set all{{"main"}, {"main", 0}, {"main", 1}, {"main", 2}, {"main", 3}};
  CHECK(moves({}, {.percent = 50}) == "main:0,main:1");
  CHECK(moves(half, {.percent = 25}).empty());
  CHECK(moves(half, {.allowed = {"7"}}) == "main:3");
  CHECK(moves(half, {}) == "main:-1,main:2,main:3");
  CHECK(moves(all, {.to = sync_side::old_side, .percent = 75}) == "main:-1,main:3");
  CHECK(moves(all, {.to = sync_side::old_side, .percent = 100}).empty());
  CHECK(moves(all, {.units = {"other"}}).empty());
}

} // namespace
} // namespace penstock::test
