#include "core/coercion.hpp"

#include "core/fit.hpp"
#include "tests/config/job_fixture.hpp"
#include "tests/connectors/oracle/specimens.hpp"

namespace penstock::test {
namespace {

using enum coercion;

/// What the target gets, or "NULL", or "held".
std::string outcome(const coercion_set& allowed, const column& target, std::string_view given) {
  std::string scratch;
  const value made = coerce(allowed, target, value{given}, scratch);
  if (misfit(target, made))
    return "held";
  return std::string{made.is_null() ? "NULL" : made.bytes()};
}

TEST_CASE("an empty value is held, unless the job says what becomes of it") {
  column text = oracle_column({GENERATE("VARCHAR2", "CLOB"), 9});
  CHECK(outcome({}, text, "") == "held");
  CHECK(outcome({null_empties}, text, "") == "NULL");
  CHECK(outcome({space_empties}, text, "") == " ");
  CHECK(outcome({null_empties}, text, " ") == " ");
  text.nullable = false;
  CHECK(outcome({null_empties}, text, "") == "held");

  const column bytes = oracle_column({"RAW", 9});
  CHECK(outcome({null_empties}, bytes, "") == "NULL");
  CHECK(outcome({space_empties}, bytes, "") == "held");
}

TEST_CASE("a column that keeps empty text gets it") {
  CHECK(outcome({null_empties}, oracle_column({"CHAR", 3}), "").empty());
  CHECK(outcome({null_empties}, of_mysql("c", "text"), "").empty());
}

TEST_CASE("a day that no calendar has can become NULL") {
  const column day = oracle_column({"DATE"});
  const std::string bad = GENERATE("0000-00-00 00:00:00", "2023-02-29 00:00:00");
  CHECK(outcome({}, day, bad) == "held");
  CHECK(outcome({null_bad_dates}, day, bad) == "NULL");
  CHECK(outcome({null_bad_dates}, of_mysql("c", "datetime"), bad) == bad);
  CHECK(outcome({null_bad_dates}, day, "yesterday") == "held");
  CHECK(outcome({null_bad_dates}, day, "2024-02-29 00:00:00.5") == "held");
}

TEST_CASE("an infinity can become NULL where it cannot be stored") {
  const std::string special = GENERATE("Infinity", "-Infinity", "NaN");
  CHECK(outcome({}, oracle_column({"NUMBER"}), special) == "held");
  CHECK(outcome({null_infinities}, oracle_column({"NUMBER"}), special) == "NULL");
  CHECK(outcome({null_infinities}, oracle_column({"DATE"}), special) == "NULL");
  CHECK(outcome({null_infinities}, oracle_column({"BINARY_DOUBLE"}), special) == special);
  CHECK(outcome({null_infinities}, oracle_column({"VARCHAR2", 2}), special) == "held");
}

TEST_CASE("NUL can be removed or replaced where it cannot be stored") {
  const column strict{.is_strict = true};
  const std::string text{"a\0b", 3};
  CHECK(outcome({}, strict, text) == "held");
  CHECK(outcome({remove_nul}, strict, text) == "ab");
  CHECK(outcome({replace_nul}, strict, text) == "a\uFFFDb");
  CHECK(outcome({remove_nul}, oracle_column({"CLOB"}), text) == text);
}

TEST_CASE("a fraction can be cut, and is never rounded") {
  const column price = oracle_column({"NUMBER", 5, 2});
  CHECK(outcome({}, price, "1.999") == "held");
  CHECK(outcome({cut_fractions}, price, "1.999") == "1.99");
  CHECK(outcome({cut_fractions}, price, "-0.001") == "0");
  CHECK(outcome({cut_fractions}, oracle_column({"DATE"}), "2024-12-31 23:59:59.9") ==
        "2024-12-31 23:59:59");
  CHECK(outcome({cut_fractions}, oracle_column({"VARCHAR2", 3}), "1.999") == "held");
}

TEST_CASE_METHOD(job_fixture, "each word under `coerce` reaches the rule") {
  for (const coercion_words& each : all_coercions)
    CHECK(
        accepted(with("") + "coerce = { " + to_string(each.meaning) + " }").rules.at(0).coercions ==
        coercion_set{each.meaning});
  CHECK(accepted(with("") + "coerce = { empty = 'hold', NUL = 'Remove' }").rules.at(0).coercions ==
        coercion_set{remove_nul});
}

TEST_CASE_METHOD(job_fixture, "a mistake under `coerce` is refused with the choices") {
  CHECK_THAT(refused(with("") + "coerce = { blank = 'null' }"),
             mentions("job.toml:5") && mentions("empty, fraction, infinity, nul, zero_date"));
  CHECK_THAT(refused(with("") + "coerce = { empty = 'truncate' }"),
             mentions(R"(write "hold" or "null" or "space")"));
  CHECK_THAT(refused(with("") + "coerce = { empty = true }"), mentions("empty"));
  CHECK_THAT(refused(with("") + "coerce = 'null'"), mentions("coerce"));
}

} // namespace
} // namespace penstock::test
