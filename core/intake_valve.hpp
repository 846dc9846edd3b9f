#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace penstock {

/// Decides how many messages a node may take in, when an operator has paused or throttled it.
class intake_valve {
public:
  using time_point = std::chrono::steady_clock::time_point;

  struct setting {
    bool is_paused = false;
    /// Nothing for no limit.
    std::optional<std::int64_t> messages_per_second;
  };

  void set(setting wanted);
  [[nodiscard]] const setting& now() const { return setting_; }

  /// How many of so many may pass, which then count as taken.
  [[nodiscard]] std::size_t admit(std::size_t waiting, time_point now);

private:
  setting setting_;
  double allowance_ = 0;
  std::optional<time_point> refilled_at_;
};

} // namespace penstock
