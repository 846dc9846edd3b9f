#include "replay/latencies.hpp"

#include <algorithm>
#include <bit>

namespace penstock {
namespace {

constexpr unsigned kept_bits = 7;
constexpr std::int64_t late_ms = 50;

std::int64_t top_of_bucket(std::int64_t time_us) {
  const auto time = static_cast<std::uint64_t>(time_us);
  const std::uint64_t step = std::max<std::uint64_t>(std::bit_floor(time) >> (kept_bits - 1), 1);
  return static_cast<std::int64_t>(time | (step - 1));
}

std::int64_t milliseconds_between(departure::moment from, departure::moment to) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(to - from).count();
}

} // namespace

void latency_histogram::add(std::int64_t time_us) {
  ++buckets_[top_of_bucket(time_us)];
  min_us_ = count_++ == 0 ? time_us : std::min(min_us_, time_us);
  max_us_ = std::max(max_us_, time_us);
  total_us_ += time_us;
}

std::int64_t latency_histogram::percentile(std::int64_t percent) const {
  std::int64_t seen = 0;
  for (const auto& [top, count] : buckets_) {
    seen += count;
    if (seen * 100 >= count_ * percent)
      return std::min(top, max_us_);
  }
  return 0;
}

void latency_histogram::summarise(side_figures& into) const {
  into.min_us = min_us_;
  into.mean_us = count_ == 0 ? 0 : (total_us_ + (count_ / 2)) / count_;
  into.p95_us = percentile(95);
  into.p99_us = percentile(99);
  into.max_us = max_us_;
}

void record_departure(pace_record& into, const departure& when) {
  const departure::moment ready = std::max(when.due, when.free);
  const std::int64_t own_ms = milliseconds_between(ready, when.sent);
  into.late += own_ms >= late_ms ? 1 : 0;
  into.client_lag_ms = std::max(into.client_lag_ms, own_ms);
  into.server_lag_ms = std::max(into.server_lag_ms, milliseconds_between(when.due, ready));
}

bool has_client_lagged(const pace_record& kept) {
  return kept.late * 100 > kept.sent;
}

} // namespace penstock
