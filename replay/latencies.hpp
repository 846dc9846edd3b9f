#pragma once

#include "replay/round.hpp"

#include <chrono>

namespace penstock {

/// Times in microseconds, in memory that does not grow with their number.
class latency_histogram {
public:
  void add(std::int64_t time_us);

  [[nodiscard]] std::int64_t max_us() const { return max_us_; }
  /// Fills the five times. A percentile is at most 1/64 too high, and the others are exact.
  void summarise(side_figures& into) const;

private:
  [[nodiscard]] std::int64_t percentile(std::int64_t percent) const;

  /// By the highest time that each takes.
  std::map<std::int64_t, std::int64_t> buckets_;
  std::int64_t count_ = 0;
  std::int64_t total_us_ = 0;
  std::int64_t min_us_ = 0;
  std::int64_t max_us_ = 0;
};

/// The moments of one paced statement.
struct departure {
  using moment = std::chrono::steady_clock::time_point;

  moment due;
  /// When the server no longer held it back, with this session's last statement or with a backlog.
  moment free;
  moment sent;
};

/// Lays a delay to the server as far as that held the statement back, and the rest to the client.
void record_departure(pace_record& into, const departure& when);
/// Whether enough statements were late to make the load lighter than was asked.
[[nodiscard]] bool has_client_lagged(const pace_record& kept);

} // namespace penstock
