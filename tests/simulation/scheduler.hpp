#pragma once

#include <boost/context/fiber.hpp>

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>

namespace penstock::simulation {

using std::chrono::milliseconds;
using time_point = std::chrono::steady_clock::time_point;
using task = std::function<void()>;

/// The only clock and the only source of chance, so that a seed decides a whole run.
class scheduler {
public:
  scheduler(std::uint64_t seed, bool prints) : random_{seed}, prints_{prints} {}

  [[nodiscard]] time_point now() const { return now_; }
  void after(milliseconds wait, task work) { due_.emplace(now_ + wait, std::move(work)); }
  void run_for(milliseconds span);

  /// Not the standard distributions, which differ between libraries.
  [[nodiscard]] std::size_t below(std::size_t count) { return random_() % count; }
  [[nodiscard]] bool one_in(std::size_t count) { return below(count) == 0; }
  [[nodiscard]] milliseconds up_to(milliseconds most);
  /// Mostly short, and now and then long enough for much else to happen.
  [[nodiscard]] milliseconds delay();
  [[nodiscard]] std::int64_t new_token() { return ++last_token_; }

  void trace(const std::string& line);
  /// Of all that was traced, and when.
  [[nodiscard]] std::size_t digest() const { return digest_; }

private:
  std::mt19937_64 random_;
  bool prints_;
  time_point now_{std::chrono::hours{1}};
  std::multimap<time_point, task> due_;
  std::int64_t last_token_ = 0;
  std::size_t digest_ = 0;
};

/// Stands in for an actor: it takes its messages in order, each after a random delay.
class worker {
public:
  /// It does nothing before `awake_at`, which may move. One that `blocks` may call `pause`.
  worker(scheduler& clock, const time_point& awake_at, bool blocks = false)
      : clock_{&clock}, awake_at_{&awake_at}, blocks_{blocks} {}
  worker(const worker&) = delete;
  worker& operator=(const worker&) = delete;
  ~worker();

  void post(task message);
  void post_after(milliseconds wait, task message);
  /// In the middle of a message, lets everything else run.
  void pause(milliseconds wait);

private:
  void unless_destroyed(milliseconds wait, task work);
  void wake_after(milliseconds wait);
  void step();
  void swap_exceptions();

  scheduler* clock_;
  const time_point* awake_at_;
  bool blocks_;
  bool is_busy_ = false;
  std::deque<task> mailbox_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  void* caught_ = nullptr;
  boost::context::fiber caller_;
  boost::context::fiber paused_;
};

} // namespace penstock::simulation
