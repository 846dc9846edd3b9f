#include "app/stop_signals.hpp"

#include <cstdlib>
#include <ctime>
#include <initializer_list>

namespace penstock {

stop_signals::stop_signals() {
  sigemptyset(&set_);
  for (const int number : {SIGINT, SIGTERM}) {
    sigaddset(&set_, number);
    std::signal(number, [](int) { std::_Exit(0); });
  }
}

void stop_signals::defer() {
  pthread_sigmask(SIG_BLOCK, &set_, nullptr);
}

bool stop_signals::take(std::chrono::milliseconds patience) {
  const timespec wait{.tv_sec = patience.count() / 1000,
                      .tv_nsec = patience.count() % 1000 * 1'000'000};
  return sigtimedwait(&set_, nullptr, &wait) > 0;
}

} // namespace penstock
