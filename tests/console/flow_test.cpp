// The valve, the clock and the verdict that the console rests on.
#include "connectors/valved_source.hpp"
#include "core/bottleneck.hpp"
#include "core/lag_clock.hpp"
#include "tests/support/catch.hpp"

#include <utility>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;

const partition_id first{"shop", 0};
const partition_id second{"shop", 1};
constexpr intake_valve::time_point start;

TEST_CASE("a valve admits all while it is open, and nothing while it is paused") {
  intake_valve valve;
  CHECK(valve.admit(1000, start) == 1000);
  valve.set({.is_paused = true, .messages_per_second = 10});
  CHECK(valve.admit(1000, start + 1h) == 0);
}

TEST_CASE("a throttled valve keeps its rate however often it is asked") {
  const std::int64_t rate = GENERATE(1, 3, 1000);
  const std::chrono::milliseconds step = GENERATE(1ms, 70ms, 100ms, 300ms);
  CAPTURE(rate, step.count());
  intake_valve valve;
  valve.set({.messages_per_second = rate});
  std::int64_t passed = 0;
  for (auto now = start; now <= start + 21s; now += step)
    passed += static_cast<std::int64_t>(valve.admit(1'000'000, now));
  CHECK(passed <= 21 * rate);
  CHECK(passed >= (21 * rate) - 1);
}

TEST_CASE("a valve saves up for one second at most, and not across a change") {
  intake_valve valve;
  valve.set({.messages_per_second = 10});
  CHECK(valve.admit(0, start) == 0);
  CHECK(valve.admit(4, start + 1h) == 4);
  CHECK(valve.admit(100, start + 1h) == 6);
  valve.set({.messages_per_second = 1000});
  CHECK(valve.admit(100, start + 2h) == 0);
}

checkpoint_map at(std::int64_t offset) {
  return {{first, {.resume_at = {offset}}}};
}

TEST_CASE("the lag is the time since the checkpoint's next message was first seen") {
  lag_clock clock;
  CHECK(clock.lag({}, 5s) == 0s);
  clock.note({{first, {0, 10}}, {second, {7, 7}}}, 100s);
  clock.note({{first, {0, 10}}}, 110s);
  clock.note({{first, {0, 20}}}, 120s);
  CHECK(clock.lag({}, 130s) == 30s);
  CHECK(clock.lag(at(9), 130s) == 30s);
  CHECK(clock.lag(at(10), 130s) == 10s);
  CHECK(clock.lag(at(20), 130s) == 0s);

  SECTION("of the partition that is furthest behind") {
    clock.note({{second, {7, 8}}}, 125s);
    CHECK(clock.lag(at(20), 130s) == 5s);
    CHECK(clock.lag(at(10), 130s) == 10s);
  }
  SECTION("and a topic that is made anew has no past") {
    clock.note({{first, {0, 3}}}, 128s);
    CHECK(clock.lag(at(0), 130s) == 2s);
  }
}

TEST_CASE("after a long run, a lag is never too long, and never much too short") {
  constexpr std::int64_t looks = 5000;
  lag_clock clock;
  for (std::int64_t look = 1; look <= looks; ++look)
    clock.note({{first, {0, look}}}, look * 1s);
  for (const std::int64_t behind : {1, 5, 60, 600, 3600, 4999}) {
    CAPTURE(behind);
    const auto lag = clock.lag(at(looks - behind - 1), looks * 1s);
    CHECK(lag <= behind * 1s);
    CHECK(lag >= behind * 700ms);
  }
}

TEST_CASE("the bottleneck is what stops the flow, or else what slows it most") {
  using enum flow_stage;
  flow_facts facts{.valve = {.messages_per_second = 5}, .credit_used = 1, .lanes_busy = 1};
  const auto is = [&](flow_stage stage, bool is_stuck) {
    const bottleneck found = find_bottleneck(facts);
    return found.stage == stage && found.is_stuck == is_stuck && !found.why.empty();
  };
  CHECK(is(none, false));
  facts = {.is_behind = true};
  CHECK(is(stream, false));
  facts.credit_used = 0.9;
  CHECK(is(routing, false));
  facts.valve.messages_per_second = 5;
  CHECK(is(intake, false));
  facts.lanes_busy = 0.9;
  CHECK(is(target, false));
  facts.is_behind = false;
  facts.valve.is_paused = true;
  CHECK(is(intake, true));
  facts.stream_trouble = "no brokers";
  CHECK(is(stream, true));
  facts.stopped_partition = "a bad message";
  CHECK(is(routing, true));
  facts.target_trouble = "no server";
  CHECK(is(target, true));
  CHECK(find_bottleneck(facts).why == "no server");
}

/// Gives its news whatever the credit, as a poll does that began just before a pause.
struct scripted_source final : source {
  std::vector<diagnostic> check() override { return {}; }
  extent_map extents() override { return {}; }
  extent_map extents_since(std::chrono::milliseconds) override { return {}; }
  void join() override {}
  [[nodiscard]] bool is_shared() const override { return true; }
  void read(std::vector<reading>) override {}
  void stop_reading(const claim_ptr&) override {}
  void mirror(const checkpoint_map&) override {}
  arrivals poll(bool has_credit, std::chrono::milliseconds) override {
    had_credit = has_credit;
    return std::exchange(news, {});
  }

  arrivals news;
  bool had_credit = false;
};

/// Paused, with a parcel of each of two partitions waiting.
struct paused_intake {
  static constexpr std::int64_t messages = 500;

  paused_intake() {
    for (const claim_ptr& owner : {one, other}) {
      parcel& made = inner->news.parcels.emplace_back(
          parcel{.owner = owner, .next = {messages}, .at_end = true});
      for (std::int64_t offset = 0; offset < messages; ++offset)
        made.add({offset, offset + 7}, "row");
    }
    valved.set_valve({.is_paused = true});
    REQUIRE(valved.poll(true, 0ms).parcels.empty());
  }

  std::vector<parcel> resume() {
    valved.set_valve({});
    return valved.poll(true, 0ms).parcels;
  }

  claim_ptr one = std::make_shared<const claim>(claim{first, 1});
  claim_ptr other = std::make_shared<const claim>(claim{second, 1});
  std::shared_ptr<scripted_source> inner = std::make_shared<scripted_source>();
  valved_source valved{inner};
};

TEST_CASE_METHOD(paused_intake, "a valved source reads no more until what waits has passed") {
  CHECK_FALSE(inner->had_credit);
  valved.set_valve({});
  inner->news.trouble = "no brokers";
  CHECK(valved.poll(false, 0ms).parcels.empty());
  CHECK(valved.trouble() == "no brokers");
  CHECK(resume().size() == 2);
  CHECK_FALSE(inner->had_credit);
  CHECK(resume().empty());
  CHECK(inner->had_credit);
}

TEST_CASE_METHOD(paused_intake, "a parcel that is cut resumes at its first message that is left") {
  valved.set_valve({.messages_per_second = 100});
  std::vector<parcel> head;
  while (head.empty())
    head = valved.poll(true, 0ms).parcels;
  REQUIRE(head.size() == 1);
  const std::int64_t taken = std::ssize(head[0].messages);
  CHECK(head[0].next == position{taken, taken + 7});
  CHECK_FALSE(head[0].at_end);

  const parcel rest = resume().at(0);
  CHECK(rest.messages.front().at == head[0].next);
  CHECK(std::ssize(rest.messages) == messages - taken);
  CHECK(rest.at_end);
}

TEST_CASE_METHOD(paused_intake, "what waits at the valve goes when its reading ends") {
  std::size_t left = 0;
  SECTION("by a new reading") {
    valved.read({{.owner = std::make_shared<const claim>(claim{first, 2})}});
    left = 1;
  }
  SECTION("by a stop") {
    valved.stop_reading(one);
    valved.stop_reading(std::make_shared<const claim>(claim{second, 0}));
    left = 1;
  }
  SECTION("by joining again") {
    valved.join();
  }
  SECTION("by an assignment") {
    inner->news.assignment.emplace();
    CHECK(valved.poll(true, 0ms).assignment);
  }
  SECTION("by a recall") {
    inner->news.recalled = true;
    CHECK(valved.poll(false, 0ms).recalled);
  }
  const std::vector<parcel> passed = resume();
  CHECK(passed.size() == left);
  for (const parcel& each : passed)
    CHECK(each.owner == other);
}

} // namespace
} // namespace penstock::test
