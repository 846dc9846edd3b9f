#include "migration/throttle.hpp"

#include "connectors/registry.hpp"

#include <spdlog/spdlog.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;

constexpr auto look_interval = 1s;
constexpr auto reminder_interval = 1min;
/// Time that went unused allows a burst of only this length.
constexpr auto longest_credit = 1s;

} // namespace

throttle::throttle(const job& plan, const endpoint& destination) : limits_{plan.verify} {
  for (const endpoint& address : plan.sources)
    servers_.emplace_back(address, open_target(address, plan.name));
  servers_.emplace_back(destination, open_target(destination, plan.name));
  for (const endpoint& address : limits_.replicas)
    replicas_.emplace_back(address, open_target(address, plan.name));
}

void throttle::await_calm(const pace& time) {
  std::unique_lock turn{looking_, std::defer_lock};
  while (!turn.try_lock_for(100ms))
    time.check();
  if (pace::clock::now() < next_look_)
    return;
  pace::clock::time_point next_reminder;
  for (std::string strain; !(strain = time.persist([&] { return find_strain(); })).empty();) {
    if (pace::clock::now() >= next_reminder) {
      spdlog::info("comparing waits: {}", strain);
      next_reminder = pace::clock::now() + reminder_interval;
    }
    time.rest(look_interval);
  }
  next_look_ = pace::clock::now() + look_interval;
}

void throttle::pay(std::int64_t rows, const pace& time) {
  if (limits_.rows_per_second == 0)
    return;
  std::unique_lock turn{paying_};
  paid_until_ = std::max(paid_until_, pace::clock::now() - longest_credit) +
                (std::chrono::microseconds{1s} * rows / limits_.rows_per_second);
  const auto until = paid_until_;
  turn.unlock();
  time.rest_until(until);
}

std::string throttle::find_strain() {
  for (const auto& [address, server] : limits_.max_threads_running ? servers_ : std::span<link>{})
    if (const auto running = server->reader().count_running_statements();
        running > limits_.max_threads_running)
      return fmt::format("{} has {} threads running", address.name, running);
  for (const auto& [address, server] : replicas_) {
    const auto lag = server->reader().replica_lag();
    if (!lag)
      return fmt::format("the replica at {} is not replicating", address.location);
    if (*lag > limits_.max_replica_lag)
      return fmt::format("the replica at {} is {} s behind", address.location, lag->count());
  }
  return {};
}

} // namespace penstock
