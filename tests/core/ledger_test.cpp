#include "core/ledger.hpp"

#include "tests/core/samples.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <random>

namespace penstock::test {
namespace {

TEST_CASE("a parcel is not settled until its changes have been counted") {
  offset_window window{position{5}};
  window.open(1, {10});
  window.settle(1, 0);
  window.settle(1, 2);
  CHECK(window.resume_at() == position{5});
  window.count(1, 2);
  CHECK(window.resume_at() == position{10});
  CHECK(window.empty());
}

TEST_CASE("a cut ends the window at the bad message, whatever was read beyond it") {
  offset_window window;
  window.open(1, {10});
  window.open(2, {20});
  window.cut(1, {7});
  window.count(1, 1);
  window.count(2, 0);
  CHECK_FALSE(window.resume_at());
  window.settle(1, 1);
  CHECK(window.resume_at() == position{7});
  CHECK(window.empty());
}

TEST_CASE("in any order of answers, the window resumes at the first unsettled parcel") {
  const auto seed = GENERATE(range(0U, 50U));
  CAPTURE(seed);
  std::mt19937 random{seed};
  offset_window window{position{0}};
  std::vector<std::int64_t> changes;
  std::vector<std::pair<parcel_id, bool>>
      answers; // True counts the parcel; false settles a change.
  for (parcel_id id = 0; id < 8; ++id) {
    window.open(id, {static_cast<std::int64_t>(id) + 1});
    answers.insert(answers.end(), random() % 4, {id, false});
    changes.push_back(std::ranges::count(answers, std::pair{id, false}));
    answers.emplace_back(id, true);
  }
  std::ranges::shuffle(answers, random);

  while (!answers.empty()) {
    const auto [id, counts] = answers.back();
    answers.pop_back();
    if (counts)
      window.count(id, changes.at(id));
    else
      window.settle(id, 1);
    const parcel_id unsettled = answers.empty() ? 8 : std::ranges::min(answers).first;
    REQUIRE(window.resume_at() == position{static_cast<std::int64_t>(unsettled)});
  }
}

const partition_id own{"shop", 0};
const partition_id foreign{"shop", 1};

/// A ledger that has begun one partition at offset 5.
struct ledger_fixture {
  table destination{users(), 0};
  ledger books{1000};
  claim_ptr owner;

  ledger_fixture() {
    books.assign({own});
    owner = draft().at(0);
    books.begin(0, {owner, checkpoint{{5}}});
  }

  std::vector<claim_ptr> draft() {
    books.draft_claims([] { return 1; });
    return books.drafts(0);
  }

  /// Admits the parcel, and unpacks it into one change.
  batch receive(parcel arrival, const std::optional<halt>& halted = {}) {
    arrival.owner = owner;
    REQUIRE(books.admit(arrival));
    const change entry{.owner = owner, .parcel = arrival.id};
    CHECK(books.record(manifest{.owner = owner,
                                .parcel = arrival.id,
                                .changes = {1},
                                .added_bytes = entry.cost_bytes() - arrival.cost_bytes(),
                                .counts = {.read = 1},
                                .halted = halted}) == halted.has_value());
    return {&destination, {entry}};
  }

  void answer(const batch& done, outcome result) { books.record(make_receipt(done, {result})); }

  [[nodiscard]] bool admits() {
    parcel arrival{.owner = owner};
    return books.admit(arrival);
  }

  [[nodiscard]] checkpoint reached() const { return books.progress(0).at(0).reached.value(); }
};

TEST_CASE_METHOD(ledger_fixture, "a partition is claimed once, and reported once it has begun") {
  CHECK(draft().empty());
  books.assign({own, foreign});
  const auto claims = draft();
  REQUIRE(claims.size() == 2);
  CHECK(books.progress(0).empty());
  CHECK_FALSE(books.begin(0, {owner}).has_value());
  CHECK(books.begin(0, {claims[1]}).has_value());
  CHECK(books.progress(0) == std::vector<claimed_progress>{{claims[1]}});
}

TEST_CASE_METHOD(ledger_fixture, "the checkpoint passes changes that are written or held") {
  const batch first = receive({.next = {10}});
  const batch second = receive({.next = {20}});
  answer(second, outcome::written);
  CHECK(reached() == checkpoint{{5}});
  answer(first, outcome::held);
  CHECK(reached() == checkpoint{{20}});
  CHECK(books.counts() == tally{.read = 2, .written = 1, .held = 1});
  CHECK(books.idle());
}

TEST_CASE_METHOD(ledger_fixture, "a fenced change returns its bytes and settles nothing") {
  const receipt paid = make_receipt(receive({.next = {10}}), {outcome::fenced});
  CHECK(paid.fenced == std::set{owner});
  books.record(paid);
  CHECK(reached() == checkpoint{{5}});
  CHECK(books.counts() == tally{});
  CHECK(books.idle());
}

TEST_CASE_METHOD(ledger_fixture, "work under an ended claim never moves its successor") {
  const batch stale = receive({.next = {10}});
  CHECK(books.end_claim(owner));
  books.begin(0, {draft().at(0), checkpoint{{3}}});
  CHECK_FALSE(books.end_claim(owner));
  CHECK_FALSE(admits());
  CHECK_FALSE(books.idle());
  answer(stale, outcome::written);
  CHECK(reached() == checkpoint{{3}});
  CHECK(books.idle());
}

TEST_CASE_METHOD(ledger_fixture, "credit runs out at the budget and returns with the bytes") {
  parcel large{.owner = owner, .messages = {{.payload = std::string(1000, 'x')}}};
  CHECK(books.has_credit());
  REQUIRE(books.admit(large));
  CHECK_FALSE(books.has_credit());
  books.record(manifest{
      .owner = owner, .parcel = large.id, .changes = {0}, .added_bytes = -large.cost_bytes()});
  CHECK(books.has_credit());
}

TEST_CASE_METHOD(ledger_fixture, "a stop reaches the checkpoint once all before it is settled") {
  const batch before = receive({.next = {10}}, halt{.at = {7}, .problem = {.what = "garbled"}});
  CHECK(books.halts().at(0).what == "garbled");
  CHECK_FALSE(admits());
  CHECK(reached() == checkpoint{{5}});
  answer(before, outcome::written);
  CHECK(reached() == checkpoint{{7}, "garbled"});
  CHECK(books.reached({{own, {0, 10}}}, {}));

  books.end_all_claims();
  CHECK(books.halts().empty());
  CHECK(draft().size() == 1);
}

TEST_CASE_METHOD(ledger_fixture,
                 "a node's own partition is done when read to its end and settled") {
  const extent_map ends{{own, {0, 10}}};
  CHECK_FALSE(books.reached(ends, {}));
  const batch last = receive({.next = {10}, .at_end = true});
  CHECK_FALSE(books.reached(ends, {}));
  answer(last, outcome::written);
  CHECK(books.reached(ends, {}));
}

TEST_CASE_METHOD(ledger_fixture, "another node's partition is judged by its stored checkpoint") {
  const extent_map ends{{foreign, {0, 10}}};
  CHECK_FALSE(books.reached(ends, {}));
  CHECK_FALSE(books.reached(ends, {{foreign, {{9}}}}));
  CHECK(books.reached(ends, {{foreign, {{10}}}}));
  CHECK(books.reached(ends, {{foreign, {{9}, "garbled"}}}));
  CHECK(books.reached({{foreign, {10, 10}}}, {}));
}

} // namespace
} // namespace penstock::test
