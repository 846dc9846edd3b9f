#include "core/write_plan.hpp"

#include "tests/core/samples.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <random>

namespace penstock::test {
namespace {

using positions = std::vector<std::size_t>;

const table planned_table{users(), 0};

row_key key_at(std::size_t position) {
  return key_of({std::to_string(position)});
}

/// Row N has the email `stored[N]` and wants `wanted[N]`. The last `held` of those that want one
/// are not to be written.
write_plan plan(const texts& stored, const texts& wanted, std::size_t held = 0) {
  std::vector<row_key> keys(wanted.size());
  std::vector<row> images(wanted.size());
  std::vector<contender> contenders;
  std::vector<unique_hit> hits;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    keys[at] = key_at(at);
    images[at] = row_of({std::to_string(at), wanted[at], "x"});
    contenders.push_back({&keys[at], &images[at]});
    for (std::size_t owner = 0; owner < stored.size(); ++owner)
      if (stored[owner] == wanted[at] && wanted[at] != "NULL")
        hits.push_back({.image = at, .index = 1, .owner = key_at(owner)});
  }
  return plan_writes(planned_table, contenders, wanted.size() - held, hits);
}

TEST_CASE("rows that do not collide are written as they came") {
  CHECK(plan({"a", "b"}, {"a", "c", "NULL", "NULL"}).order == positions{0, 1, 2, 3});
}

TEST_CASE("a row that gives up a value is written before the one that takes it") {
  const write_plan chain = plan({"a", "b", "c"}, {"b", "c", "d"});
  CHECK(chain.order == positions{2, 1, 0});
  CHECK(chain.displaced.empty());
}

TEST_CASE("a cycle is broken by displacing one row") {
  const write_plan cycle = plan({"a", "b", "c"}, {"b", "c", "a"});
  CHECK(cycle.displaced == std::vector{key_at(0)});
  CHECK(cycle.order == positions{2, 1, 0});
}

TEST_CASE("a row that is not known to give up its value blocks, and is never displaced") {
  const write_plan blocked = GENERATE(plan({"a", "b"}, {"b"}), plan({"a", "b"}, {"b", "b"}, 1));
  CHECK(blocked.order.empty());
  CHECK(blocked.displaced.empty());
  REQUIRE(blocked.blocked.size() == 1);
  CHECK(blocked.blocked[0].image == 0);
  CHECK(blocked.blocked[0].owner == key_at(1));
}

TEST_CASE("a held row whose image gives up the value is displaced, and not written") {
  const write_plan swap = plan({"a", "b"}, {"b", "a"}, 1);
  CHECK(swap.displaced == std::vector{key_at(1)});
  CHECK(swap.order == positions{0});
}

TEST_CASE("of two rows that want one free value, the later is deferred") {
  const write_plan rivals = plan({}, {"a", "a"});
  CHECK(rivals.order == positions{0});
  CHECK(rivals.deferred == positions{1});
}

TEST_CASE("any plan can be carried out, and places each writer once") {
  const auto seed = GENERATE(range(0U, 300U));
  CAPTURE(seed);
  std::mt19937 random{seed};
  texts stored{"a", "b", "c", "d", "e", "f", "g"};
  texts wanted(5);
  std::ranges::generate(wanted, [&] { return stored.at(random() % stored.size()); });
  stored.pop_back();
  const write_plan made = plan(stored, wanted, 1);

  for (const row_key& key : made.displaced) {
    const auto at = std::stoul(std::string{key.parts().at(0).bytes()});
    REQUIRE(wanted.at(at) != stored.at(at));
    stored.at(at).clear();
  }
  for (const std::size_t at : made.order) {
    stored.at(at) = wanted.at(at);
    REQUIRE(std::ranges::count(stored, wanted.at(at)) == 1);
  }

  positions placed = made.order;
  placed.insert(placed.end(), made.deferred.begin(), made.deferred.end());
  for (const unique_hit& hit : made.blocked)
    placed.push_back(hit.image);
  std::ranges::sort(placed);
  CHECK(placed == positions{0, 1, 2, 3});
}

} // namespace
} // namespace penstock::test
