#include "tests/simulation/model_topic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock::simulation {

void model_topic::publish(std::size_t hash, const std::string& message) {
  const std::size_t partition = hash % partitions();
  time_point& due = published_at_[partition];
  due = std::max(due, std::max(clock_->now(), resumes_at_) + clock_->up_to(longest_delay));
  clock_->after(std::chrono::ceil<milliseconds>(due - clock_->now()), [this, partition, message] {
    test::texts& arrived = messages_[partition];
    clock_->trace(fmt::format("{}:{}@{} is {}", name_, partition, arrived.size(), message));
    arrived.push_back(message);
  });
}

void model_topic::grow() {
  messages_.resize(2 * partitions());
  published_at_.resize(partitions(), busy_until());
}

extent_map model_topic::extents() const {
  extent_map all;
  for (std::size_t number = 0; number < partitions(); ++number)
    all[partition_at(number)].end = std::ssize(messages_[number]);
  return all;
}

time_point model_topic::busy_until() const {
  return std::ranges::max(published_at_);
}

} // namespace penstock::simulation
