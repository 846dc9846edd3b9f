#include "core/row_comparison.hpp"

#include "core/json_form.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

bool is_equal(column_type from, column_type to, value source, value target, double tolerance = 0) {
  const table destination{{.columns = {{.type = to}}, .unique_keys = {{}}}, 0};
  const row_comparison terms{&destination, {{0, {.type = from}}}, tolerance};
  const auto rows_of = [](value cell) { return origin::rows{{row_key{}, {row{{&cell, 1}}}}}; };
  return terms.compare(rows_of(source), rows_of(target)).empty();
}

TEST_CASE("a spelling is no difference, and a value always is") {
  using enum column_type;
  CHECK(is_equal(decimal, text, value{"1.5"}, value{"1.50"}));
  CHECK(is_equal(datetime, text, value{"2031-04-02 09:00:00.5"}, value{"2031-04-02 09:00:00.500"}));
  CHECK_FALSE(is_equal(text, text, value{"1.5"}, value{"1.50"}));
  CHECK_FALSE(is_equal(integer, text, value{"7"}, value{"007"}));
  CHECK_FALSE(is_equal(text, text, value{""}, value::null()));
  CHECK_FALSE(is_equal(json, json, value{"null"}, value::null()));
  CHECK_FALSE(is_equal(text, json, value{"{broken"}, value{"{ broken"}));
}

TEST_CASE("a tolerance is opt-in, and only for floating point") {
  using enum column_type;
  CHECK_FALSE(is_equal(real, real, value{"0.30000000000000004"}, value{"0.3"}));
  CHECK(is_equal(real, real, value{"0.30000000000000004"}, value{"0.3"}, 1e-9));
  CHECK_FALSE(is_equal(real, real, value{"0.31"}, value{"0.3"}, 1e-9));
  CHECK_FALSE(is_equal(decimal, decimal, value{"0.31"}, value{"0.3"}, 1));
}

TEST_CASE("JSON is compared as a document, with no number rounded") {
  CHECK(json_form(R"({"b":[1e2,"\u00e9"],"a":null})").value() ==
        json_form(R"({"a": null, "b": [100.0, "é"]})"));
  for (const auto& [one, other] : std::vector<std::pair<const char*, const char*>>{
           {"0.12345678901234567890", "0.12345678901234567891"},
           {"1", R"("1")"},
           {"[1,2]", "[2,1]"},
           {"[[1],2]", "[[1,2]]"},
           {"{}", "[]"}})
    CHECK(json_form(one).value() != json_form(other).value());
  CHECK_FALSE(json_form(std::string(5000, '[') + std::string(5000, ']')));
}

TEST_CASE("a mark does not go back, pass its checkpoint, or close a gap that it has not seen") {
  const partition_id partition{"shop", 0};
  const auto advances = [&](verified_mark seen, verified_mark reached, verified_mark stored) {
    return marks_to_advance({{partition, seen}}, {{partition, reached}}, {{partition, stored}},
                            {{partition, {{50}}}}) == mark_map{{partition, reached}};
  };
  CHECK(advances({{10}}, {{50}}, {{20}}));
  CHECK_FALSE(advances({{10}}, {{15}}, {{20}}));
  CHECK_FALSE(advances({{10}}, {{51}}, {{20}}));
  CHECK_FALSE(advances({{10}}, {{40}}, {{20}, 7}));
  CHECK(advances({{10}, 7}, {{15}}, {{20}, 7}));
}

} // namespace
} // namespace penstock::test
