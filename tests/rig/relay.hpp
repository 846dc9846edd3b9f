#pragma once

#include "config/job.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <thread>

namespace penstock::test {

/// Stands between the program and a real server on loopback, to make that server fail on demand.
class relay {
public:
  /// Every answer is late by `round_trip`.
  explicit relay(endpoint server, std::chrono::milliseconds round_trip = {});
  relay(const relay&) = delete;
  relay& operator=(const relay&) = delete;
  ~relay();

  [[nodiscard]] std::string url() const;

  /// While down, it hangs up on everyone.
  void set_down(bool down) { down_ = down; }
  /// Once: after a connection has sent `first` and then `second`, it gets no answer but a hang-up.
  void lose_answer(std::string first, std::string second);
  /// The same, but the server never gets `second`.
  void lose_request(std::string first, std::string second);
  /// Whether the last of those two has happened.
  [[nodiscard]] bool has_lost_answer() const { return lost_; }

private:
  struct link;

  void arm(std::string first, std::string second, bool delivers);
  void serve(const std::stop_token& stop);
  [[nodiscard]] bool carry(link& between, bool from_client);

  endpoint server_;
  std::chrono::milliseconds round_trip_;
  int listener_;
  std::uint16_t port_ = 0;
  std::atomic<bool> down_ = false;
  std::atomic<bool> lost_ = false;
  std::mutex mutex_;
  std::string first_;
  std::string second_;
  bool delivers_ = true;
  std::jthread thread_;
};

} // namespace penstock::test
