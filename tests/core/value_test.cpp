#include "core/canonical.hpp"
#include "core/fit.hpp"
#include "tests/core/samples.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <random>

namespace penstock::test {
namespace {

using enum column_type;

std::string respelled(const column& target, std::string_view given) {
  std::string scratch;
  return std::string{canonical(target, value{given}, scratch).bytes()};
}

/// Judges each value as the write path does: after respelling it.
void check_fit(const column& target, const texts& kept, const texts& refused) {
  for (const std::string& given : kept) {
    CAPTURE(given);
    CHECK_FALSE(misfit(target, value{respelled(target, given)}));
  }
  for (const std::string& given : refused) {
    CAPTURE(given);
    CHECK(misfit(target, value{respelled(target, given)}));
  }
}

TEST_CASE("a decimal number has one spelling") {
  CHECK(plain_decimal("+012.500") == "12.5");
  CHECK(plain_decimal("-1.25E+1") == "-12.5");
  CHECK(plain_decimal("12e3") == "12000");
  CHECK(plain_decimal("12e-4") == "0.0012");
  CHECK(plain_decimal(".5") == "0.5");
  CHECK(plain_decimal("100.") == "100");
  CHECK(plain_decimal("-0.00") == "0");
  CHECK(respelled({.type = integer}, "007") == "7");
  CHECK(respelled({.type = decimal}, "123456789012345678901234567890.10") ==
        "123456789012345678901234567890.1");
}

TEST_CASE("what is not a number comes back as it was") {
  const std::string given = GENERATE("", "-", ".", "1.2.3", "1e", "0x10", " 1", "NaN", "1e999999");
  CHECK_FALSE(plain_decimal(given));
  CHECK(respelled({.type = decimal}, given) == given);
  CHECK(respelled({.type = real}, given) == given);
}

TEST_CASE("NULL and unknown are never respelled") {
  const column padded{.type = binary, .width = 4, .padded = true};
  std::string scratch;
  CHECK(canonical(padded, value::null(), scratch).is_null());
  CHECK_FALSE(canonical(padded, value{}, scratch).is_known());
}

TEST_CASE("a value that lies in the scratch space can be respelled") {
  std::string scratch = "1.50e1";
  CHECK(canonical({.type = decimal}, value{scratch}, scratch).bytes() == "15");
}

TEST_CASE("CHAR loses its padding, BINARY gains it, and others are left alone") {
  CHECK(respelled({.type = text, .width = 4, .padded = true}, " a ") == " a");
  CHECK(respelled({.type = text, .width = 4}, " a ") == " a ");
  CHECK(respelled({.type = binary, .width = 2, .padded = true}, "a") == std::string{'a', '\0'});
  CHECK(respelled({.type = binary, .width = 2, .padded = true}, "abc") == "abc");
  CHECK(respelled({.type = binary, .width = 2}, "a") == "a");
}

TEST_CASE("times lose only the spare zeros of their fraction") {
  CHECK(respelled({.type = datetime}, "2031-04-02 09:00:00.000") == "2031-04-02 09:00:00");
  CHECK(respelled({.type = timestamp}, "2031-04-02 09:00:00") == "2031-04-02 09:00:00");
  CHECK(respelled({.type = column_type::time}, "-838:59:59.050") == "-838:59:59.05");
}

TEST_CASE("a float has one spelling that fits, however it was printed") {
  const column single{.type = real, .width = 32};
  std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 1000; ++round) {
    const auto number = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
    if (!std::isfinite(number))
      continue;
    const std::string widened = fmt::format("{}", static_cast<double>(number));
    REQUIRE(respelled(single, fmt::format("{}", number)) == widened);
    REQUIRE(respelled(single, fmt::format("{:.9g}", number)) == widened);
    REQUIRE(respelled(single, widened) == widened);
    REQUIRE_FALSE(misfit(single, value{widened}));
  }
}

TEST_CASE("whole numbers fit up to the edges of their column") {
  check_fit({.type = integer, .width = 8}, {"-128", "127", "1.0"}, {"-129", "128", "1.5", ""});
  check_fit({.type = integer, .width = 8, .is_unsigned = true}, {"0", "255"}, {"-1", "256"});
  check_fit({.type = integer, .width = 64}, {"-9223372036854775808"}, {"9223372036854775808"});
  check_fit({.type = bit, .width = 64, .is_unsigned = true}, {"18446744073709551615"},
            {"18446744073709551616"});
  check_fit({.type = year}, {"0000", "1901", "2155"}, {"12", "1900", "2156"});
}

TEST_CASE("an integer column with no width takes any 64-bit number") {
  check_fit({.type = integer}, {"5", "-9223372036854775808"}, {"1.5"});
  check_fit({.type = integer, .is_unsigned = true}, {"5", "18446744073709551615"}, {"-1"});
}

TEST_CASE("a number that the server would round does not fit") {
  check_fit({.type = decimal, .scale = 2}, {"1.25", "1.2500", "-7"}, {"1.255", "abc"});
  check_fit({.type = decimal, .width = 3}, {"-12.5", "0.00125"}, {"12.55"});
  check_fit({.type = real, .width = 64},
            {"0.1", "1e308", "0.30000000000000004", "0.10000000000000001", "9007199254740992",
             "123456789012345680"},
            {"1e309", "inf", "nan", "9007199254740993", "0.12345678901234567891"});
  check_fit({.type = real, .width = 32}, {"0.1", "16777216"}, {"16777217", "1e39", "1e-50"});
  check_fit({.type = real, .width = 32, .scale = 2}, {"1.1", "1.25"}, {"1.125"});
}

TEST_CASE("text is measured in characters, and binary in bytes") {
  check_fit({.type = text, .width = 2}, {"", "订单"}, {"abc", "ab ", "\xFF"});
  check_fit({.type = binary, .width = 2}, {"\xFF\xFF"}, {"订"});
}

TEST_CASE("text that SQLite would turn into another number does not fit") {
  check_fit({.type = text, .coerces_numbers = true},
            {"12", "-3", "", " ", "12a", "0x10", "inf", "NaN", "1e"},
            {"007", " 12", "12\f", "+1", "1.0", "1e3", "12e4567", "9223372036854775808"});
}

TEST_CASE("enumerations and sets take labels, never positions") {
  check_fit({.type = enumeration, .labels = {"a", "b"}}, {"b"}, {"2", "B", "", "a,b"});
  check_fit({.type = set, .labels = {"a", "b"}}, {"", "a,b"}, {"3", "a,c", "a,"});
  CHECK(parse_labels(R"(enum('a,b','it''s','','c\\d'))") == texts{"a,b", "it's", "", "c\\d"});
}

TEST_CASE("dates and times need their shape, and a fraction that the column keeps") {
  check_fit({.type = date}, {"2031-04-02", "0000-00-00"}, {"31-4-2", "2031-04-02 09:00:00"});
  check_fit({.type = column_type::time, .scale = 1}, {"-838:59:59.5", "09:00:00.000"},
            {"9:00", "09:00:00.25"});
  check_fit({.type = datetime, .scale = 0}, {"2031-04-02 09:00:00", "2031-04-02"},
            {"2031-04-02 09:00:00.5", "2031-04-02T09:00:00Z"});
}

TEST_CASE("a row's misfit names the column and never the value") {
  CHECK_FALSE(misfit(users(), row_of({"1", "?", "NULL"})));
  CHECK_THAT(misfit(users(), row_of({"1", "NULL", "x"})).value(), mentions("email is NULL"));
  CHECK_THAT(misfit(users(), row_of({"secret", "a", "x"})).value(),
             mentions("of id") && !mentions("secret"));
}

TEST_CASE("no stored row has a key that is absent or does not fit") {
  const table_schema target = users();
  CHECK(can_be_stored(target, target.unique_keys[0], row_of({"1", "NULL", "?"})));
  for (const char* id : {"?", "NULL", "1.5", "2147483648"})
    CHECK_FALSE(can_be_stored(target, target.unique_keys[0], row_of({id, "a", "x"})));
}

} // namespace
} // namespace penstock::test
