#pragma once

#include <chrono>
#include <csignal>

namespace penstock {

/// SIGTERM and Ctrl-C. From construction they end the process with status 0, which suits a run that
/// has written nothing yet.
class stop_signals {
public:
  stop_signals();

  /// From now on they wait to be taken, and interrupt no thread that starts later.
  void defer();
  /// Whether one more has come, or comes within that time.
  [[nodiscard]] bool take(std::chrono::milliseconds patience = {});

private:
  sigset_t set_{};
};

} // namespace penstock
