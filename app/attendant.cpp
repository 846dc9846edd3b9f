#include "app/attendant.hpp"

#include "app/commands.hpp"
#include "app/terminal.hpp"

#include <cstdlib>
#include <future>

namespace penstock {
namespace {

constexpr std::chrono::milliseconds glance_interval{100};

} // namespace

void attendant::attend(const std::function<void()>& work) {
  progress_bar bar;
  auto done = std::async(std::launch::async, work);
  while (done.wait_for(glance_interval) != std::future_status::ready) {
    bar.show(gauge.rows_done, gauge.rows_expected, gauge.mismatches);
    if (signals_.take() && !stop_.request_stop())
      std::quick_exit(static_cast<int>(exit_status::failed));
  }
  done.get();
}

} // namespace penstock
