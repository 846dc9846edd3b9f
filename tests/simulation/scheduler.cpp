#include "tests/simulation/scheduler.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <utility>

namespace penstock::simulation {

void scheduler::run_for(milliseconds span) {
  const time_point end = now_ + span;
  while (!due_.empty() && due_.begin()->first <= end) {
    const auto next = due_.extract(due_.begin());
    now_ = next.key();
    next.mapped()();
  }
  now_ = end;
}

milliseconds scheduler::up_to(milliseconds most) {
  return milliseconds{below(static_cast<std::size_t>(most.count()) + 1)};
}

milliseconds scheduler::delay() {
  return up_to(milliseconds{one_in(60) ? 400 : 4});
}

void scheduler::trace(const std::string& line) {
  const std::string stamped = fmt::format(
      "{:>7} {}", (now_.time_since_epoch() - std::chrono::hours{1}) / milliseconds{1}, line);
  digest_ = (digest_ * 31) + std::hash<std::string>{}(stamped);
  if (prints_)
    fmt::print("{}\n", stamped);
}

worker::~worker() {
  swap_exceptions();
  paused_ = {};
  swap_exceptions();
}

/// The runtime has one list of the exceptions being handled for each thread, and its head comes
/// first. A fiber that pauses within a `catch` needs its own.
void worker::swap_exceptions() {
  std::swap(*reinterpret_cast<void**>(abi::__cxa_get_globals()), caught_);
}

void worker::post(task message) {
  mailbox_.push_back(std::move(message));
  if (!std::exchange(is_busy_, true))
    wake_after(clock_->delay());
}

void worker::post_after(milliseconds wait, task message) {
  unless_destroyed(wait, [this, message = std::move(message)] { post(message); });
}

void worker::pause(milliseconds wait) {
  wake_after(wait);
  caller_ = std::move(caller_).resume();
}

void worker::unless_destroyed(milliseconds wait, task work) {
  clock_->after(wait, [alive = std::weak_ptr{alive_}, work = std::move(work)] {
    if (!alive.expired())
      work();
  });
}

void worker::wake_after(milliseconds wait) {
  unless_destroyed(wait, [this] { step(); });
}

void worker::step() {
  if (clock_->now() < *awake_at_) {
    wake_after(std::chrono::ceil<milliseconds>(*awake_at_ - clock_->now()) + clock_->delay());
    return;
  }
  if (!paused_) {
    task message = std::move(mailbox_.front());
    mailbox_.pop_front();
    if (blocks_)
      paused_ = boost::context::fiber{
          [this, message = std::move(message)](boost::context::fiber&& caller) {
            caller_ = std::move(caller);
            message();
            return std::move(caller_);
          }};
    else
      message();
  }
  if (paused_) {
    swap_exceptions();
    paused_ = std::move(paused_).resume();
    swap_exceptions();
  }
  if (paused_)
    return;
  is_busy_ = !mailbox_.empty();
  if (is_busy_)
    wake_after(clock_->delay());
}

} // namespace penstock::simulation
