#include "core/merge_buffer.hpp"

#include "tests/core/samples.hpp"
#include "tests/support/catch.hpp"

#include <array>
#include <map>
#include <random>

namespace penstock::test {
namespace {

const table destination{users(), 0};
const claim_ptr first_claim = std::make_shared<const claim>();
const claim_ptr second_claim = std::make_shared<const claim>();

unique_hints hints_of(const std::string& email) {
  return hint_unique_values(destination, std::array{value{}, value_of(email), value{}});
}

change put(const std::string& id, const std::string& email, const std::string& old_email = "?") {
  return {.key = key_of({id}),
          .wanted = {.image = row_of({id, email, "?"}), .writes = true, .complete = true},
          .released = hints_of(old_email),
          .taken = hints_of(email),
          .owner = first_claim};
}

void add(merge_buffer& buffer, std::vector<change> arrivals) {
  std::ignore = buffer.add(std::move(arrivals));
}

/// Each row as its id and email, such as "1a".
texts take(merge_buffer& buffer, std::size_t lane) {
  texts rows;
  for (const change& entry : buffer.take(lane))
    rows.emplace_back(entry.wanted.image[0].bytes()).append(entry.wanted.image[1].bytes());
  return rows;
}

TEST_CASE("hints fold what a collation would, and are zero without a value") {
  CHECK(hints_of("Ann ") == hints_of("ann"));
  CHECK(hints_of("ann") != hints_of("bob"));
  CHECK(hints_of("NULL") == unique_hints{});
  CHECK(hints_of("?") == unique_hints{});
}

TEST_CASE("hints follow an index's prefix, and keep letter case without a collation") {
  table_schema definition = users();
  definition.unique_keys[1].parts = {{.column = 1, .prefix = 2}};
  const auto hints = [&](std::string_view email) {
    return hint_unique_values({definition, 0}, std::array{value{}, value{email}, value{}});
  };
  CHECK(hints("abc") == hints("abd"));
  CHECK(hints("ab") != hints("AB"));
}

TEST_CASE("changes overlap by row, or by a unique value before or after") {
  key_set keys;
  keys.add(put("1", "b", "a"));
  CHECK(keys.has_row_of(put("1", "z")));
  CHECK_FALSE(keys.has_row_of(put("2", "b")));
  CHECK(keys.overlaps(put("2", "a")));
  CHECK(keys.overlaps(put("2", "z", "b")));
  CHECK_FALSE(keys.overlaps(put("2", "NULL")));
}

TEST_CASE("a merged change keeps the earliest parcel unsettled") {
  change older = put("1", "b", "a");
  change newer = put("1", "c", "b");
  older.parcel = 1;
  newer.parcel = 2;
  newer.offset = 20;
  merge_buffer buffer{1, {}};
  const receipt paid = buffer.add({older, newer});
  CHECK(paid.counts == tally{.merged = 1});
  REQUIRE(paid.settled.size() == 1);
  CHECK(paid.settled.at({2}) == 1);

  const change merged = buffer.take(0).at(0);
  CHECK(merged.parcel == 1);
  CHECK(merged.offset == 20);
  CHECK(merged.released == hints_of("a"));
  CHECK(merged.taken == hints_of("c"));
}

TEST_CASE("changes under different claims stay apart and in order") {
  change other = put("1", "b");
  other.owner = second_claim;
  merge_buffer buffer{1, {}};
  add(buffer, {put("1", "a"), other, put("1", "c")});
  for (const char* expected : {"1a", "1b", "1c"}) {
    CHECK(take(buffer, 0) == texts{expected});
    buffer.release(0);
  }
}

TEST_CASE("a row in flight waits for its lane, merging meanwhile") {
  merge_buffer buffer{2, {.changes = 8}};
  add(buffer, {put("1", "a")});
  CHECK(take(buffer, 0) == texts{"1a"});
  add(buffer, {put("1", "b"), put("2", "x"), put("1", "c")});
  CHECK(take(buffer, 0).empty());
  CHECK(take(buffer, 1) == texts{"2x"});
  buffer.release(0);
  CHECK(take(buffer, 0) == texts{"1c"});
  CHECK(buffer.empty());
}

TEST_CASE("nothing overtakes a waiting change that it shares a value with") {
  merge_buffer buffer{2, {.changes = 8}};
  add(buffer, {put("1", "z", "a")});
  CHECK(take(buffer, 0) == texts{"1z"});
  add(buffer, {put("2", "a", "b"), put("3", "b"), put("4", "c")});
  CHECK(take(buffer, 1) == texts{"4c"});
  buffer.release(0);
  CHECK(take(buffer, 0) == texts{"2a", "3b"});
}

TEST_CASE("a further lane is used once enough is waiting") {
  const batch_limits limits =
      GENERATE(batch_limits{.changes = 16}, batch_limits{.bytes = put("1", "a").cost_bytes() * 16});
  merge_buffer buffer{2, limits};
  add(buffer, {put("1", "a")});
  CHECK(take(buffer, 0) == texts{"1a"});
  add(buffer, {put("2", "x"), put("2", "b")});
  CHECK(take(buffer, 1).empty());
  add(buffer, {put("3", "c")});
  CHECK(take(buffer, 1) == texts{"2b", "3c"});
}

TEST_CASE("a few changes do not wait long for a lane that is stuck") {
  merge_buffer buffer{2, {}};
  add(buffer, {put("1", "a")});
  CHECK(take(buffer, 0) == texts{"1a"});
  add(buffer, {put("2", "b")});
  buffer.note_delay();
  CHECK(take(buffer, 1).empty());
  buffer.note_delay();
  CHECK(take(buffer, 1) == texts{"2b"});
}

TEST_CASE("a batch ends at its limits, and still takes a change that exceeds them") {
  merge_buffer by_count{1, {.changes = 2}};
  add(by_count, {put("1", "a"), put("2", "b"), put("3", "c")});
  CHECK(take(by_count, 0) == texts{"1a", "2b"});
  merge_buffer by_bytes{1, {.bytes = 1}};
  add(by_bytes, {put("1", "a"), put("2", "b")});
  CHECK(take(by_bytes, 0) == texts{"1a"});
}

TEST_CASE("a backlog goes in key order, and spreads over every lane") {
  merge_buffer buffer{3, {.changes = 2}};
  add(buffer, {put("10", "a"), put("2", "b"), put("9", "c"), put("1", "d"), put("3", "e")});
  CHECK(take(buffer, 0) == texts{"1d", "2b"});
  CHECK(take(buffer, 1) == texts{"3e", "9c"});
  CHECK(take(buffer, 2) == texts{"10a"});
}

TEST_CASE("a sweep takes along the newest change, if its key lies among those of the oldest") {
  merge_buffer buffer{1, {.changes = 2}};
  for (int id = 10; id < 1000; id += 10)
    add(buffer, {put(std::to_string(id), std::to_string(id))});
  add(buffer, {put("15", "a")});
  CHECK(take(buffer, 0) == texts{"1010", "15a"});
}

TEST_CASE("in a sweep, a value is taken after the change that releases it") {
  merge_buffer buffer{1, {.changes = 3}};
  SECTION("an earlier update") {
    add(buffer, {put("9", "z", "a"), put("1", "a"), put("3", "c"), put("2", "b")});
    CHECK(take(buffer, 0) == texts{"2b", "3c", "9z"});
  }
  SECTION("a removal, even a later one") {
    change removal = put("9", "?", "a");
    removal.wanted = {.image = removal.wanted.image, .removes = true};
    add(buffer, {put("1", "a"), put("3", "c"), put("2", "b"), removal});
    CHECK(take(buffer, 0) == texts{"2b", "3c", "9"});
  }
  buffer.release(0);
  CHECK(take(buffer, 0) == texts{"1a"});
}

TEST_CASE("a high key does not wait for ever behind lower ones that keep coming") {
  merge_buffer buffer{1, {.changes = 1}};
  add(buffer, {put("9", "z"), put("1", "a")});
  CHECK(take(buffer, 0) == texts{"1a"});
  buffer.release(0);
  add(buffer, {put("1", "b"), put("2", "c")});
  CHECK(take(buffer, 0) == texts{"9z"});
}

/// Lanes that write to a map, and check that no two of them ever share a key.
struct lanes_model {
  merge_buffer buffer{3, {.changes = 4}};
  std::array<std::vector<change>, 3> in_flight;
  std::map<row_key, row> stored;
  std::int64_t owed_bytes = 0;

  void step(std::size_t lane) {
    for (const change& entry : std::exchange(in_flight.at(lane), {})) {
      stored[entry.key] = entry.wanted.image;
      owed_bytes -= entry.cost_bytes();
    }
    buffer.release(lane);
    key_set elsewhere;
    for (const auto& changes : in_flight)
      for (const change& entry : changes)
        elsewhere.add(entry);
    in_flight.at(lane) = buffer.take(lane);
    for (const change& entry : in_flight.at(lane))
      REQUIRE_FALSE(elsewhere.overlaps(entry));
  }
};

TEST_CASE("whenever lanes answer, each row ends at its last change and every byte returns") {
  const auto seed = GENERATE(range(0U, 30U));
  CAPTURE(seed);
  std::mt19937 random{seed};
  const auto any = [&](unsigned count) { return std::to_string(random() % count); };
  lanes_model lanes;
  std::map<row_key, row> expected;
  for (int step = 0; step < 200; ++step) {
    change entry = put(any(12), any(40), any(40));
    entry.owner = random() % 5 == 0 ? second_claim : first_claim;
    expected[entry.key] = entry.wanted.image;
    lanes.owed_bytes += entry.cost_bytes();
    lanes.owed_bytes -= lanes.buffer.add({entry}).freed_bytes;
    if (random() % 3 == 0)
      lanes.step(random() % 3);
  }
  for (std::size_t step = 0; step < 600; ++step)
    lanes.step(step % 3);
  CHECK(lanes.stored == expected);
  CHECK(lanes.owed_bytes == 0);
}

} // namespace
} // namespace penstock::test
