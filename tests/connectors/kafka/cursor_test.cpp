#include "connectors/kafka/cursor.hpp"

#include "tests/support/catch.hpp"

#include <utility>

namespace penstock::kafka {
namespace {

cursor reading_of(std::optional<position> from, std::optional<std::int64_t> end) {
  const claim owner{.partition = {.topic = "shop", .number = 3}};
  return cursor{{.owner = std::make_shared<const claim>(owner), .from = from, .end = end}};
}

std::string payloads_of(const parcel& taken) {
  std::string joined;
  for (const parcel::message& entry : taken.messages)
    joined += entry.payload;
  return joined;
}

TEST_CASE("offsets that were seen already are dropped") {
  cursor partition = reading_of(position{.offset = 5}, std::nullopt);
  partition.accept(4, "old");
  partition.skip_to(5);
  CHECK_FALSE(partition.has_news());
  partition.accept(5, "a");
  partition.accept(5, "again");
  partition.accept(8, "b");
  const parcel taken = partition.take();
  CHECK(payloads_of(taken) == "ab");
  CHECK(taken.next.offset == 9);
  CHECK_FALSE(partition.has_news());
}

TEST_CASE("a message beyond a compacted end finishes the reading, and is left for the next") {
  cursor partition = reading_of(std::nullopt, 10);
  partition.accept(6, "a");
  partition.accept(12, "later");
  partition.accept(13, "later still");
  partition.skip_to(14);
  const parcel taken = partition.take();
  CHECK(payloads_of(taken) == "a");
  CHECK(taken.at_end);
  CHECK(taken.next.offset == 12);
}

TEST_CASE("a reading that starts past its end finishes once the broker confirms the offset") {
  cursor partition = reading_of(position{.offset = 12}, 10);
  CHECK_FALSE(partition.is_finished());
  partition.skip_to(12);
  CHECK(partition.take().at_end);
}

TEST_CASE("nothing after a damaged batch is delivered") {
  cursor partition = reading_of(std::nullopt, std::nullopt);
  partition.accept(0, "a");
  partition.refuse_damaged(1, "bad checksum");
  partition.accept(7, "b");
  const parcel taken = partition.take();
  CHECK(payloads_of(taken) == "a");
  CHECK(taken.next.offset == 1);
  REQUIRE(taken.problem);
  CHECK(taken.problem->where == "topic shop partition 3 offset 1");
}

/// After a message at this offset, and two transaction markers.
position after_reading(std::int64_t offset) {
  cursor earlier = reading_of(std::nullopt, std::nullopt);
  earlier.accept(offset, "a", 1000);
  earlier.reach_end(offset + 3);
  return earlier.take().next;
}

TEST_CASE("a reading begins at the last message that was read, and passes it if it is the same") {
  const std::int64_t offset = GENERATE(0LL, (1LL << 31U) - 2, 1LL << 40U);
  cursor partition = reading_of(after_reading(offset), std::nullopt);
  REQUIRE(partition.fetch_from() == offset);
  partition.accept(offset, "a", 1000);
  partition.accept(offset + 3, "b");
  CHECK(partition.fetch_from() == offset + 4);
  const parcel taken = partition.take();
  CHECK(payloads_of(taken) == "b");
  CHECK_FALSE(taken.problem);
}

TEST_CASE("another message in that place, or none, shows another topic") {
  const claim owner{.partition = {.topic = "shop", .number = 3}};
  reading wanted{.owner = std::make_shared<const claim>(owner), .from = after_reading(5)};
  if (GENERATE(false, true)) // The place is that of a target which is further on.
    wanted.ahead = {std::exchange(*wanted.from, position{})};
  cursor partition{wanted, false};
  SECTION("other bytes") {
    partition.accept(5, "b", 1000);
  }
  SECTION("another time") {
    partition.accept(5, "a", 2000);
  }
  SECTION("a gap") {
    partition.accept(6, "a", 1000);
  }
  const parcel taken = partition.take();
  CHECK(taken.has_gap);
  CHECK(payloads_of(taken).empty());
}

TEST_CASE("that message may have been compacted, or have expired") {
  cursor partition = reading_of(after_reading(5), std::nullopt);
  if (GENERATE(false, true)) {
    partition.note_missing(5);
    CHECK(partition.fetch_from() == 8);
  }
  partition.accept(8, "b");
  CHECK(payloads_of(partition.take()) == "b");
}

TEST_CASE("an end before that message finishes nothing, since a new leader may be catching up") {
  cursor partition = reading_of(after_reading(5), 5);
  partition.reach_end(5);
  CHECK(partition.is_short());
  CHECK_FALSE(partition.has_news());
  partition.accept(5, "a", 1000);
  partition.reach_end(8);
  CHECK_FALSE(partition.is_short());
  CHECK(partition.take().at_end);
}

} // namespace
} // namespace penstock::kafka
