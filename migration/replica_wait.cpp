#include "migration/replica_wait.hpp"

#include "connectors/registry.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

namespace penstock {
namespace {

using namespace std::chrono_literals;

constexpr auto look_interval = 200ms;
constexpr auto longest_standstill = 60s;

[[noreturn]] void refuse(const endpoint& replica, std::string_view what) {
  throw failure{{replica.location, fmt::format("the replica of source {} {}", replica.name, what),
                 "nothing was copied from it; it may lack changes that the stream will not bring",
                 "have it replicate directly from `url`, or remove `replica`"}};
}

void await_replica(const endpoint& primary, const std::string& job_name, const pace& time) {
  const log_position end =
      time.persist([&] { return open_target(primary, job_name)->reader().log_end(); });
  const auto link = open_target(*primary.replica, job_name);
  std::optional<log_position> earlier;
  for (auto moved_at = pace::clock::now();; time.rest(look_interval)) {
    const auto followed = time.persist([&] { return link->reader().followed_logs(); });
    const auto now = std::ranges::find(followed, end.server, &log_position::server);
    if (now == followed.end())
      refuse(*primary.replica, "does not replicate it");
    if (now->has_reached(end))
      return;
    if (!earlier)
      spdlog::info("waiting for the replica of source {} to catch up", primary.name);
    else if (!earlier->has_reached(*now))
      moved_at = pace::clock::now();
    earlier = *now;
    if (pace::clock::now() > moved_at + longest_standstill)
      refuse(*primary.replica, "is behind, and is not getting nearer");
  }
}

} // namespace

void await_replicas(const job& plan, const pace& time) {
  for (const endpoint& each : plan.sources)
    if (each.replica)
      await_replica(each, plan.name, time);
}

} // namespace penstock
