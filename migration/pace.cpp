#include "migration/pace.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <mutex>

namespace penstock {
namespace {

constexpr std::chrono::seconds longest_outage{30};

} // namespace

void pace::check() const {
  if (stop_.stop_requested())
    throw interrupted{{.what = "it was asked to stop", .effect = words_.effect, .fix = words_.fix}};
  if (deadline_ && clock::now() >= *deadline_)
    throw interrupted{{.what = fmt::format("the time of {} is over", words_.limit),
                       .effect = words_.effect,
                       .fix = words_.fix}};
}

void pace::rest_until(clock::time_point until) const {
  std::mutex unshared;
  std::unique_lock lock{unshared};
  std::condition_variable_any{}.wait_until(lock, stop_, std::min(until, deadline_.value_or(until)),
                                           [] { return false; });
  check();
}

void pace::give_up_if_lasting(const outage& trouble, clock::time_point since) const {
  if (clock::now() > since + longest_outage)
    throw failure{{.what = fmt::format("a database cannot be used: {}", trouble.what()),
                   .effect = words_.effect,
                   .fix = fmt::format("once it answers, {}", words_.fix)}};
}

} // namespace penstock
