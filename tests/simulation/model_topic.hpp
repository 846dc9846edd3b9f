#pragma once

#include "core/partition.hpp"
#include "tests/core/samples.hpp"
#include "tests/simulation/scheduler.hpp"

namespace penstock::simulation {

/// Of the one topic that a job reads.
[[nodiscard]] inline partition_id partition_at(std::size_t number) {
  return {"shop", static_cast<std::int32_t>(number)};
}

/// A topic whose producer lags, and by another amount on each partition.
class model_topic {
public:
  /// Unless the producer stalls, no message takes longer to arrive.
  static constexpr milliseconds longest_delay{300};

  model_topic(scheduler& clock, std::string name, std::size_t partitions)
      : clock_{&clock}, name_{std::move(name)}, messages_(partitions), published_at_(partitions) {}

  /// The message is in the language of `fake_decoder`.
  void publish(std::size_t hash, const std::string& message);
  /// Holds back all that is published from now on, for so long.
  void stall(milliseconds span) { resumes_at_ = std::max(resumes_at_, clock_->now() + span); }
  /// Doubles the partitions, once all that is on its way has been published.
  void grow();

  [[nodiscard]] std::size_t partitions() const { return messages_.size(); }
  [[nodiscard]] const test::texts& messages(std::size_t partition) const {
    return messages_.at(partition);
  }
  [[nodiscard]] extent_map extents() const;
  /// When the last message arrived, or is going to.
  [[nodiscard]] time_point busy_until() const;

private:
  scheduler* clock_;
  std::string name_;
  std::vector<test::texts> messages_;
  std::vector<time_point> published_at_;
  time_point resumes_at_;
};

} // namespace penstock::simulation
