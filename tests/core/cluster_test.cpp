#include "core/admission.hpp"
#include "core/cluster_view.hpp"
#include "core/newcomer_gate.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

using namespace std::chrono_literals;
using verdict = admission::verdict;
using by_target = std::vector<std::vector<heartbeat>>;

const partition_id first{"shop", 0};
const partition_id second{"shop", 1};

heartbeat beat(const std::string& node, std::chrono::milliseconds at, std::size_t targets = 1) {
  return {{.node = node, .target_count = targets, .member = "member " + node}, at};
}

TEST_CASE("a node is admitted to an empty group, or once a member's heartbeat moves") {
  admission gate{"new"};
  CHECK(gate.judge({}, by_target{{}}) == verdict::admitted);
  CHECK(gate.judge({"member a"}, by_target{{beat("a", 1s)}}) == verdict::undecided);
  CHECK(gate.judge({"member a"}, by_target{{beat("a", 1s)}}) == verdict::undecided);
  CHECK(gate.judge({"member b"}, by_target{{beat("a", 2s)}}) == verdict::undecided);
  CHECK(gate.judge({"member a", "member b"}, by_target{{beat("a", 2s)}}) == verdict::admitted);
}

TEST_CASE("the member must write to all of the node's targets, and to no other") {
  admission gate{"new"};
  std::ignore = gate.judge({"member a"}, by_target{{beat("a", 1s, 2)}, {beat("a", 1s, 2)}});
  CHECK(gate.judge({"member a"}, by_target{{beat("a", 2s, 2)}, {beat("a", 1s, 2)}}) ==
        verdict::undecided);
  CHECK(gate.judge({"member a"}, by_target{{beat("a", 2s, 2)}, {beat("a", 2s, 2)}}) ==
        verdict::admitted);
  CHECK(gate.judge({"member a"}, by_target{{beat("a", 2s, 2)}}) == verdict::refused);
}

TEST_CASE("a node's patience with the group starts anew when the members change") {
  admission gate{"new"};
  for (int look = 0; look < 3; ++look)
    std::ignore = gate.judge({"member a"}, by_target{{}});
  CHECK(gate.steady_looks() == 3);
  std::ignore = gate.judge({"member b"}, by_target{{}});
  CHECK(gate.steady_looks() == 1);
}

TEST_CASE("a node need not wait for its own predecessor, but for any other member") {
  CHECK(admission{"a"}.judge({"member a"}, by_target{{beat("a", 1s)}}) == verdict::admitted);
  CHECK(admission{"a"}.judge({"member a", "member b"}, by_target{{beat("a", 1s)}}) ==
        verdict::undecided);
}

std::vector<node_view> view(const std::vector<heartbeat>& all, std::optional<bool> is_alive = {}) {
  return view_nodes(all, [=](const heartbeat&) { return is_alive; });
}

TEST_CASE("a silent node is blocked while it may be alive, and stopped after that") {
  const auto after = [](std::chrono::seconds age, std::optional<bool> is_alive) {
    return view({{{.doing = activity::running}, 100s, age}}, is_alive).at(0).now.doing;
  };
  CHECK(after(1s, {}) == activity::running);
  CHECK(after(1s, false) == activity::stopped);
  CHECK(after(6s, {}) == activity::blocked);
  CHECK(after(60s, {}) == activity::stopped);
  CHECK(after(60s, true) == activity::blocked);
}

TEST_CASE("the job is as its neediest running node, or blocked if a partition has none") {
  const heartbeat idle{{.node = "a", .lasted = 90s, .partitions = {first}}, 100s};
  const heartbeat dead{{.node = "b", .partitions = {second}}, 40s, 60s};
  const heartbeat blocked{
      {.node = "c", .doing = activity::blocked, .cause = "a lock", .lasted = 30s}, 100s};
  CHECK(view_job(view({idle, dead}), {}).doing == activity::idle);
  CHECK(view_job(view({idle, dead}), std::array{first}).doing == activity::running);
  CHECK(view_job(view({idle, dead}), std::array{second}) ==
        condition{activity::blocked, "no running node has shop:1 yet", 40s});
  CHECK(view_job(view({idle, blocked}), {}) == condition{activity::blocked, "a lock", 70s});
  CHECK(view_job(view({idle, dead, beat("joining", 100s)}), std::array{second}).doing ==
        activity::running);
  CHECK(view_job(view({dead}), {}).doing == activity::stopped);
}

TEST_CASE("a node's newest heartbeat counts, and of those long gone only the last is shown") {
  CHECK(view({{{.node = "a"}, 40s, 60s}, {{.node = "a"}, 100s, 0s}}).at(0).now.doing ==
        activity::idle);
  const auto gone = view({{{.node = "a"}, 0s, 9h}, {{.node = "b"}, 0s, 5h}});
  REQUIRE(gone.size() == 1);
  CHECK(gone[0].last.said.node == "b");
}

TEST_CASE("a new partition waits from its first message, for the ends that its elders have then") {
  const auto owner = std::make_shared<const claim>(claim{second});
  newcomer_gate gate;
  gate.note({.owner = owner}, true);
  CHECK_FALSE(gate.stops({.owner = owner, .at_end = true}));
  CHECK_FALSE(gate.wants_ends({}));
  CHECK(gate.stops({.owner = owner, .next = {1}}));
  CHECK(gate.release({}).empty());
  REQUIRE(gate.wants_ends({}));
  gate.note_ends({{{{"other", 0}, {0, 9}}, {first, {0, 5}}, {second, {0, 1}}}}, {});
  CHECK(gate.release({{first, {{4}}}}).empty());
  CHECK(gate.is_stuck({{first, {{4}, "garbled"}}}));
  CHECK(gate.release({{first, {{5}}}}).size() == 1);
  CHECK_FALSE(gate.stops({.owner = owner, .next = {1}}));
}

TEST_CASE("a static member that has said that it stopped keeps nobody waiting") {
  heartbeat last = beat("b", 1s);
  last.said.doing = activity::stopped;
  CHECK(admission{"a"}.judge({"member a", "member b"}, by_target{{beat("a", 1s), last}}) ==
        verdict::admitted);
}

} // namespace
} // namespace penstock::test
