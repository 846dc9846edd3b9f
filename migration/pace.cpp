#include "migration/pace.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <mutex>

namespace penstock {
namespace {

constexpr std::chrono::seconds longest_outage{30};
constexpr const char* no_verdict = "not every row was compared";
constexpr const char* go_on = "run it again; a full comparison goes on with --resume";

} // namespace

void pace::check() const {
  if (stop_.stop_requested())
    throw interrupted{{.what = "it was asked to stop", .effect = no_verdict, .fix = go_on}};
  if (deadline_ && clock::now() >= *deadline_)
    throw interrupted{
        {.what = "the time of --timeout is over", .effect = no_verdict, .fix = go_on}};
}

void pace::rest_until(clock::time_point until) const {
  std::mutex unshared;
  std::unique_lock lock{unshared};
  std::condition_variable_any{}.wait_until(lock, stop_, std::min(until, deadline_.value_or(until)),
                                           [] { return false; });
  check();
}

void pace::give_up_if_lasting(const outage& trouble, clock::time_point since) {
  if (clock::now() > since + longest_outage)
    throw failure{{.what = fmt::format("a database cannot be used: {}", trouble.what()),
                   .effect = no_verdict,
                   .fix = fmt::format("once it answers, {}", go_on)}};
}

} // namespace penstock
