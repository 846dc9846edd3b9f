#include "core/row.hpp"

#include "tests/core/samples.hpp"
#include "tests/support/catch.hpp"

#include <optional>
#include <random>

namespace penstock::test {
namespace {

edit whole_put(const texts& cells) {
  return {.image = row_of(cells), .writes = true, .complete = true};
}

edit patch(const texts& cells) {
  return {.image = row_of(cells), .writes = true};
}

edit removal() {
  return {.image = row_of({"1", "?", "?"}), .removes = true};
}

std::string merged(edit older, edit newer) {
  older.absorb(std::move(newer));
  return spelled(older);
}

TEST_CASE("a row tells empty, NULL and unknown apart") {
  const row image = row_of({"", "NULL", "?"});
  CHECK(image[0] == value{""});
  CHECK(image[1].is_null());
  CHECK_FALSE(image[2].is_known());
  CHECK(image.has_unknown());
  CHECK_FALSE(row_of({"", "NULL"}).has_unknown());
  CHECK(row{}.size() == 0);
}

TEST_CASE("a row owns its bytes, whatever they are") {
  const std::string binary{'\0', '\xFF', '\0'};
  const row image = row_of({binary, std::string(100'000, 'x'), "end"});
  REQUIRE(image.size() == 3);
  CHECK(image[0].bytes() == binary);
  CHECK(image[1].bytes().size() == 100'000);
  CHECK(image[2].bytes() == "end");
}

TEST_CASE("an older row shows through only where the newer is unknown") {
  CHECK(spelled(row_of({"new", "NULL", "?", "?"}).over(row_of({"a", "b", "c", "?"}))) ==
        "new,NULL,c,?");
}

TEST_CASE("a key gives back its parts at any length") {
  const auto length = GENERATE(0U, 1U, 254U, 255U, 256U, 510U, 1000U);
  const std::string part(length, '\xFF');
  const row_key key = key_of({part, "", part});
  CHECK(key.parts() == std::vector{value{part}, value{""}, value{part}});
}

TEST_CASE("keys differ by their bytes and by where their parts end") {
  CHECK(key_of({"ab", "c"}) != key_of({"a", "bc"}));
  CHECK(key_of({"abc"}) != key_of({"ABC"}));
  CHECK(key_of({"a"}) != key_of({"a "}));
}

TEST_CASE("keys that are natural numbers sort as numbers") {
  CHECK(key_of({"9"}) < key_of({"10"}));
  CHECK(key_of({"9", "100"}) < key_of({"10", "1"}));
}

TEST_CASE("the stored encoding of a key follows its index and never changes") {
  const unique_key index{.parts = {{.column = 2}, {.column = 0}}};
  CHECK(row_key{index, row_of({"7", "?", "xy"})}.bytes() == "\002xy\0017");
}

TEST_CASE("a partial edit lies over a complete one, which stays complete") {
  CHECK(merged(whole_put({"1", "a", "x"}), patch({"1", "?", "NULL"})) == "put 1,a,NULL");
  CHECK(merged(patch({"1", "a", "?"}), patch({"1", "?", "y"})) == "patch 1,a,y");
}

TEST_CASE("an insert never cancels against a removal") {
  CHECK(merged(whole_put({"1", "a", "x"}), removal()) == "remove 1,?,?");
  CHECK(merged(removal(), whole_put({"1", "b", "?"})) == "remove put 1,b,?");
}

/// A partial edit does not create a row, and a new row's unknown columns take defaults.
std::optional<row> applied(const edit& wanted, std::optional<row> stored) {
  if (wanted.removes)
    stored.reset();
  if (!wanted.writes || (!stored && !wanted.complete))
    return stored;
  return wanted.image.over(stored.value_or(row_of({"0", "default", "default"})));
}

TEST_CASE("a merged edit does what its parts would, one after another") {
  const auto seed = GENERATE(range(0U, 200U));
  CAPTURE(seed);
  std::mt19937 random{seed};
  const auto any_cell = [&] { return texts{"a", "b", "NULL", "?"}.at(random() % 4); };

  const auto start = seed % 2 == 0 ? std::optional{row_of({"1", "old", "old"})} : std::nullopt;
  std::optional<row> stored = start;
  std::optional<edit> all;
  for (int step = 0; step < 6; ++step) {
    const texts cells{"1", any_cell(), any_cell()};
    // The source updates only rows that exist.
    const edit next =
        std::vector{whole_put(cells), removal(), patch(cells)}.at(random() % (stored ? 3 : 2));
    stored = applied(next, stored);
    if (all)
      all->absorb(next);
    else
      all = next;
    REQUIRE(applied(*all, start) == stored);
  }
}

} // namespace
} // namespace penstock::test
