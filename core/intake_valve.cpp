#include "core/intake_valve.hpp"

#include <algorithm>
#include <cmath>

namespace penstock {

void intake_valve::set(setting wanted) {
  setting_ = wanted;
  allowance_ = 0;
  refilled_at_.reset();
}

std::size_t intake_valve::admit(std::size_t waiting, time_point now) {
  if (setting_.is_paused)
    return 0;
  if (!setting_.messages_per_second)
    return waiting;
  // Time that went unused allows a burst of one second. Part of a message is kept beside that.
  const auto rate = static_cast<double>(*setting_.messages_per_second);
  const std::chrono::duration<double> passed = now - refilled_at_.value_or(now);
  allowance_ = std::min(allowance_ + (rate * passed.count()), rate + std::fmod(allowance_, 1));
  refilled_at_ = now;
  const std::size_t taken = std::min(waiting, static_cast<std::size_t>(allowance_));
  allowance_ -= static_cast<double>(taken);
  return taken;
}

} // namespace penstock
