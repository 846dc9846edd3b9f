#include "core/unpacker.hpp"

#include "tests/core/fake_decoder.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

struct unpacker_fixture {
  std::vector<diagnostic> problems;
  catalog tables{{{.from = {"shop", "*"}}},
                 {users(), users({"shop", "staff"})},
                 {},
                 partitioning::by_key,
                 problems};
  unpacker subject{{&tables}, std::make_unique<fake_decoder>(), {.skips = {"shop:3@100"}}};
  claim_ptr owner = std::make_shared<const claim>(claim{{"shop", 3}, 1});

  [[nodiscard]] parcel parcel_of(const texts& messages, std::int64_t offset = 10) const {
    parcel packed{.owner = owner, .id = 7};
    for (const std::string& message : messages)
      packed.add({offset++}, message);
    packed.next = {offset};
    return packed;
  }
};

texts edits_in(const unpacker::contents& result) {
  texts all;
  for (const batch& each : result.batches)
    for (const change& entry : each.changes)
      all.push_back(spelled(entry.wanted));
  return all;
}

TEST_CASE_METHOD(unpacker_fixture,
                 "each table gets its changes in order, marked with their origin") {
  const auto result = subject.unpack(
      parcel_of({"put shop.users id=1", "put shop.staff id=2", "remove shop.users -id=1"}));
  REQUIRE(result.batches.size() == 2);
  const auto& changes =
      std::ranges::find(result.batches, tables.find_table(users().name), &batch::destination)
          ->changes;
  REQUIRE(changes.size() == 2);
  CHECK(changes[0].offset == 10);
  CHECK(changes[1].offset == 12);
  CHECK(changes[1].parcel == 7);
  CHECK(changes[1].owner == owner);
}

TEST_CASE_METHOD(unpacker_fixture, "the manifest accounts for every event and every byte") {
  const parcel given =
      parcel_of({"put shop.users -id=1 id=2", "ddl shop.users", "truncate crm.users"});
  const auto result = subject.unpack(given);
  const auto& changes = result.batches.at(0).changes;
  CHECK(result.summary.changes.at(0) == 2);
  CHECK(result.summary.counts == tally{.read = 4, .filtered = 2});
  CHECK(given.cost_bytes() + result.summary.added_bytes ==
        changes.at(0).cost_bytes() + changes.at(1).cost_bytes());
  CHECK(result.summary.notices.size() == 1);
  CHECK_FALSE(result.summary.halted);
}

TEST_CASE_METHOD(unpacker_fixture, "a bad message stops its partition, and none of it counts") {
  const auto result = subject.unpack(parcel_of(
      {"put shop.users id=1", "put shop.users id=2;put shop.users age=9", "put shop.users id=3"}));
  CHECK(edits_in(result) == texts{"put 1,?,?"});
  CHECK(result.summary.counts == tally{.read = 1});
  const halt& stop = result.summary.halted.value();
  CHECK(stop.at.offset == 11);
  CHECK_FALSE(stop.stops_job);
  CHECK_THAT(to_string(stop.problem),
             mentions("topic shop partition 3 offset 11") && mentions("--skip shop:3@11"));
}

TEST_CASE_METHOD(unpacker_fixture, "nothing follows a bad message until the next claim") {
  REQUIRE(subject.unpack(parcel_of({"garbled"})).summary.halted);
  const parcel later = parcel_of({"put shop.users id=1"});
  const auto result = subject.unpack(later);
  CHECK(result.batches.empty());
  CHECK_FALSE(result.summary.halted);
  CHECK(result.summary.added_bytes == -later.cost_bytes());

  owner = std::make_shared<const claim>(claim{owner->partition, 2});
  CHECK(edits_in(subject.unpack(parcel_of({"put shop.users id=1"}))) == texts{"put 1,?,?"});
}

TEST_CASE_METHOD(unpacker_fixture, "TRUNCATE of a wanted table stops the whole job") {
  const halt stop = subject.unpack(parcel_of({"truncate shop.users"})).summary.halted.value();
  CHECK(stop.stops_job);
  CHECK_THAT(stop.problem.what, mentions("TRUNCATE on shop.users"));
}

TEST_CASE_METHOD(unpacker_fixture, "a bad message that may be skipped is handed over whole") {
  const std::string bad =
      GENERATE("put shop.users id=1;put shop.users age=9", "truncate shop.users");
  const auto result = subject.unpack(parcel_of({bad, "put shop.users id=2"}, 100));
  CHECK_FALSE(result.summary.halted);
  CHECK(edits_in(result) == texts{"put 2,?,?"});
  CHECK(result.summary.counts == tally{.read = 2, .filtered = 1});
  CHECK(result.skipped.at(0).address == "shop:3@100");
  CHECK(result.skipped.at(0).payload == bad);
}

TEST_CASE_METHOD(unpacker_fixture, "a good message is applied even if it may be skipped") {
  const auto result = subject.unpack(parcel_of({"put shop.users id=1"}, 100));
  CHECK(result.skipped.empty());
  CHECK(result.summary.changes.at(0) == 1);
}

TEST_CASE_METHOD(unpacker_fixture, "a source's problem stops the partition after what was read") {
  parcel given = parcel_of({"put shop.users id=1"});
  given.problem = {.what = "the file is cut short"};
  const auto result = subject.unpack(given);
  CHECK(result.summary.changes.at(0) == 1);
  CHECK(result.summary.halted.value().at == given.next);
}

TEST_CASE_METHOD(unpacker_fixture, "a message over the size limit is not decoded") {
  const auto result = subject.unpack(parcel_of({std::string(default_message_limit + 1, 'x')}));
  CHECK_THAT(result.summary.halted.value().problem.what, mentions("larger than 64 MiB"));
}

} // namespace
} // namespace penstock::test
