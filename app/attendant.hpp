#pragma once

#include "app/stop_signals.hpp"
#include "migration/verification.hpp"

#include <functional>
#include <stop_token>

namespace penstock {

/// Minds long work: it shows progress, and takes a signal as a request to stop. A second ends the
/// process. It must be made before any thread starts.
class attendant {
public:
  attendant() { signals_.defer(); }

  [[nodiscard]] std::stop_token stop_token() const { return stop_.get_token(); }

  /// Runs the work on another thread.
  void attend(const std::function<void()>& work);

  verify_gauge gauge;

private:
  stop_signals signals_;
  std::stop_source stop_;
};

} // namespace penstock
