#include "tests/bench/chart.hpp"
#include "tests/bench/peer.hpp"
#include "tests/bench/race.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

using namespace std::chrono_literals;

std::vector<contestant> everyone() {
  std::vector<contestant> field = without_peer();
  field.push_back(peer());
  return field;
}

void judge_cpu(const std::string& heat_name) {
  judge(heat_name + ", CPU against the peer's", {heat_name, "Penstock", cpu_measure},
        {heat_name, peer_name, cpu_measure}, bound::at_most, 0.1);
}

TEST_CASE("inserts") {
  const workload plain{{.events = usual_events()}};
  race({{"inserts", &plain, everyone()}});
  judge("inserts, against the ceiling", speed_of("inserts"),
        speed_of("inserts", ceiling_of("inserts")), bound::at_least, 0.9);
  judge("inserts, against the peer", speed_of("inserts"), speed_of("inserts", peer_name),
        bound::at_least, 2);
  judge_cpu("inserts");
  draw_chart();
}

TEST_CASE("mix") {
  const workload mix{{.kind = work::mix, .events = usual_events()}};
  const workload reuse{{.kind = work::reuse, .events = usual_events()}};
  race({{"mix", &mix, everyone()}, {"reused values", &reuse, {penstock_program(), peer()}}});
  judge("mix, against the peer", speed_of("mix"), speed_of("mix", peer_name), bound::at_least, 3);
  judge("reused values, against the mix", speed_of("reused values"), speed_of("mix"),
        bound::at_least, 0.7);
  judge_cpu("mix");
  draw_chart();
}

TEST_CASE("hot") {
  const workload hot{{.kind = work::hot, .events = usual_events()}};
  race({{"hot keys", &hot, everyone()}});
  judge("hot keys, against the ceiling", speed_of("hot keys"),
        speed_of("hot keys", ceiling_of("hot keys")), bound::at_least, 3);
  judge_cpu("hot keys");
  draw_chart();
}

TEST_CASE("shapes") {
  const workload plain{{.events = usual_events()}};
  const workload narrow{{.events = usual_events(), .partitions = 1}};
  const workload scattered{{.events = usual_events(), .tables = 1000}};
  const workload wide{{.events = usual_events() / 200, .note_bytes = 100'000}};
  race({{"8 partitions, 1 table", &plain, {penstock_program()}},
        {"1 partition", &narrow, {penstock_program()}},
        {"1,000 tables", &scattered, {penstock_program()}},
        {"100 KB rows", &wide, without_peer()},
        {"5 ms away", &plain, {ready_made_sql(4), penstock_program()}, 5ms}});
}

} // namespace
} // namespace penstock::test
