#include "core/coordinator.hpp"

#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

using namespace std::chrono_literals;

const partition_id only{"shop", 0};

/// A coordinator with one partition, whose orders wait here until a test answers them.
struct stage final : crew {
  explicit stage(run_terms terms = {}) : boss{std::move(terms), *this, [this] { return ++token; }} {
    boss.arrived({.assignment = {{only}}});
    pass(0ms);
    grant(0);
  }

  void poll(bool has_credit) override { credit = has_credit; }
  void read(std::vector<reading> given) override { readings = std::move(given); }
  void stop_reading(claim_ptr) override { readings.clear(); }
  void find_ends() override { finding_ends = true; }
  void unpack(parcel arrival) override { unpacking = std::move(arrival); }
  void hand_back() override { handed_back = true; }
  void announce(node_report given) override { announcing = std::move(given); }
  void claim(target_id, std::vector<claim_ptr> claims) override { claiming = claims.at(0); }
  void save(target_id, std::vector<claimed_progress> progress) override {
    saving = std::move(progress);
  }
  void retry(target_id, retry_scope given) override {
    retrying = true;
    scope = std::move(given);
  }
  void publish(checkpoint_map) override {}
  void inform(const std::string& line) override { news.push_back(line); }
  void alert(const diagnostic&) override {}

  void pass(std::chrono::milliseconds time) {
    boss.set_time(now += time);
    boss.advance();
    if (announcing) {
      said = std::exchange(announcing, std::nullopt).value();
      boss.announced(0);
      boss.advance();
    }
    if (saves_at_once && std::exchange(saving, std::nullopt))
      boss.saved(0, {});
  }

  void grant(std::int64_t offset) {
    REQUIRE(claiming);
    owner = std::exchange(claiming, nullptr);
    boss.claimed(0, {{owner, checkpoint{{offset}}}});
  }

  /// One change is read, up to `next`. Returns the receipt that settles it.
  receipt deliver(std::int64_t next, bool at_end = false) {
    boss.arrived({.parcels = {{.owner = owner, .next = {next}, .at_end = at_end}}});
    boss.unpacked({.owner = owner, .parcel = unpacking.id, .changes = {1}, .counts = {.read = 1}});
    return {.settled = {{{unpacking.id, owner}, 1}},
            .freed_bytes = unpacking.cost_bytes(),
            .counts = {.written = 1}};
  }

  /// Returns the offset that was to be saved, if any.
  std::optional<std::int64_t> answer_save(const save_report& report = {}) {
    REQUIRE(saving);
    const auto progress = std::exchange(saving, std::nullopt).value();
    boss.saved(0, report);
    pass(0ms);
    if (progress.empty() || !progress[0].reached)
      return std::nullopt;
    return progress[0].reached->resume_at.offset;
  }

  void answer_retry(const retry_report& report = {}) {
    REQUIRE(std::exchange(retrying, false));
    boss.retried(0, report);
    pass(0ms);
  }

  coordinator boss;
  coordinator::time_point now{1h};
  std::int64_t token = 0;
  claim_ptr owner;
  claim_ptr claiming;
  std::optional<node_report> announcing;
  node_report said;
  bool handed_back = false;
  bool saves_at_once = false;
  bool credit = false;
  bool retrying = false;
  bool finding_ends = false;
  retry_scope scope;
  std::vector<reading> readings;
  parcel unpacking;
  std::optional<std::vector<claimed_progress>> saving;
  std::vector<std::string> news;
};

TEST_CASE("a checkpoint is saved only once its changes are settled") {
  stage node;
  const receipt paid = node.deliver(10);
  node.pass(1s);
  CHECK(node.answer_save() == 0);
  node.boss.settled(paid);
  node.pass(1s);
  CHECK(node.answer_save() == 10);
}

TEST_CASE("out of credit, the node goes on polling for nothing") {
  stage node{{.budget_bytes = 1}};
  const receipt paid = node.deliver(10);
  node.pass(0ms);
  CHECK_FALSE(node.credit);
  node.boss.settled(paid);
  node.boss.arrived({});
  node.pass(0ms);
  CHECK(node.credit);
}

TEST_CASE("after a lost connection nothing is saved, and the partition is read anew") {
  stage node;
  node.boss.settled(node.deliver(10));
  node.boss.set_back({.cause = outage::kind::disconnected});
  node.pass(1s);
  CHECK(node.answer_save() == std::nullopt);
  node.grant(4);
  CHECK(node.readings.at(0).from == position{4});
  CHECK(node.readings.at(0).owner->token == 2);
}

TEST_CASE("a fenced node claims again after a pause, unless partitions are not shared") {
  const bool shared = GENERATE(true, false);
  stage node{{.shares_partitions = shared}};
  node.pass(1s);
  node.answer_save({.fenced = {node.owner}});
  CHECK_FALSE(node.claiming);
  CHECK(node.boss.status().failures.size() == (shared ? 0 : 1));
  node.pass(2s);
  CHECK((node.claiming != nullptr) == shared);
}

TEST_CASE("a run to the end waits for other nodes, then retries until nothing moves") {
  const partition_id other{"shop", 1};
  stage node{{.ends = {{{only, {0, 10}}, {other, {0, 5}}}}, .max_held = 9}};
  node.answer_retry();
  node.boss.settled(node.deliver(10, true));
  node.answer_save();
  node.pass(1s);
  CHECK(node.answer_save({.stored = {{other, {{4}}}}}) == 10);
  node.answer_retry();
  CHECK_FALSE(node.retrying);

  node.pass(1s);
  node.answer_save({.stored = {{other, {{5}}}}});
  node.answer_retry();
  node.answer_retry({.held_before = 2, .released = 1, .held_after = 1});
  CHECK_FALSE(node.boss.has_ended());
  node.answer_retry({.held_before = 1, .held_after = 1});
  CHECK(node.boss.has_ended());
  CHECK(node.boss.status().rows_held == 1);
  CHECK(node.boss.status().failures.empty());
}

TEST_CASE("a stop that the target holds up fails, with counts that still add up") {
  stage node;
  std::ignore = node.deliver(10);
  node.boss.stop();
  node.pass(14s);
  node.answer_retry();
  CHECK_FALSE(node.boss.has_ended());
  node.pass(2s);
  CHECK(node.boss.status().failures.size() == 1);
  CHECK(node.boss.status().counts == tally{});
}

TEST_CASE("what stopped the job is reported, even if the claims end before it has drained") {
  stage node;
  node.boss.arrived({.parcels = {{.owner = node.owner, .next = {10}}}});
  node.boss.unpacked({.owner = node.owner,
                      .parcel = node.unpacking.id,
                      .changes = {0},
                      .added_bytes = -node.unpacking.cost_bytes(),
                      .halted = halt{.problem = {.what = "TRUNCATE"}, .stops_job = true}});
  node.boss.arrived({.assignment = std::vector<partition_id>{}});
  node.pass(0ms);
  node.answer_save();
  node.answer_retry();
  node.answer_retry();
  REQUIRE(node.boss.has_ended());
  CHECK(node.boss.status().failures == std::vector<diagnostic>{{.what = "TRUNCATE"}});
}

TEST_CASE("held rows are logged only if they stay held") {
  stage node{{.max_held = 9}};
  node.saves_at_once = true;
  node.news.clear();
  node.answer_retry({.held_after = 3});
  node.pass(1s);
  node.answer_retry();
  node.pass(10s);
  node.answer_retry({.held_after = 2});
  CHECK(node.news.empty());
  node.pass(10s);
  node.answer_retry({.held_after = 2});
  REQUIRE(node.news.size() == 1);
  CHECK_THAT(node.news[0], mentions("rows held: 2"));
}

TEST_CASE("trouble is logged only if it lasts") {
  stage node;
  node.saves_at_once = true;
  node.news.clear();
  node.boss.set_back({.what = "deadlock"});
  node.pass(1s);
  node.boss.recovered(0, 0);
  node.pass(5s);
  CHECK(node.news.empty());

  node.boss.set_back({.what = "lock wait"});
  node.pass(3s);
  CHECK(node.boss.status().blocked == "target default: lock wait");
  node.boss.recovered(0, 0);
  node.pass(0ms);
  CHECK(node.news.size() == 2);
}

TEST_CASE("recalled partitions are handed back once their checkpoints are saved") {
  stage node;
  const receipt paid = node.deliver(10);
  node.boss.arrived({.recalled = true});
  node.pass(1s);
  node.answer_save();
  node.boss.settled(paid);
  node.pass(0ms);
  CHECK_FALSE(node.handed_back);
  CHECK(node.answer_save() == 10);
  CHECK(node.handed_back);
}

TEST_CASE("a target that neither answers nor fails is reported as blocking") {
  stage node;
  std::ignore = node.deliver(10);
  node.pass(2s);
  CHECK(node.said.doing == activity::running);
  node.answer_save();
  node.pass(6s);
  CHECK(node.said.doing == activity::blocked);
  CHECK(node.said.lasted == 8s);
  CHECK_THAT(node.said.cause, mentions("has not answered"));
}

TEST_CASE("an errand that gets no answer is reported too") {
  stage node;
  node.pass(1s);
  REQUIRE(node.saving);
  node.pass(6s);
  CHECK_THAT(node.boss.status().blocked, mentions("has not answered"));
  node.answer_save();
  CHECK(node.boss.status().blocked.empty());
}

} // namespace
} // namespace penstock::test
