#include "core/trouble_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace penstock {
namespace {

constexpr std::chrono::seconds first_report{2};
constexpr std::chrono::seconds later_reports{30};
constexpr std::chrono::seconds longest_silence{5};
/// Stands for whichever sink is silent.
constexpr std::size_t any_sink = std::numeric_limits<std::size_t>::max();

} // namespace

void trouble_watch::note(target_id on, std::size_t sink, const std::string& what, time_point now) {
  if (troubles_.empty() && !reported_) {
    since_ = now;
    report_at_ = now + first_report;
  }
  troubles_[{sink, on}] = fmt::format("target {}: {}", names_.at(on), what);
}

void trouble_watch::note_waiting(target_id on, bool has_changes, std::optional<time_point> errand,
                                 time_point now) {
  if (!has_changes)
    note_movement(on, now);
  const time_point since = std::min(moved_at_.at(on), errand.value_or(now));
  if (now < since + longest_silence)
    clear(on, any_sink);
  else if (!troubles_.contains({any_sink, on}))
    note(on, any_sink, "it has not answered, and reports no error", since);
}

std::optional<std::string> trouble_watch::take_news(time_point now) {
  if (troubles_.empty()) {
    if (!std::exchange(reported_, false))
      return std::nullopt;
    return "the target takes writes again";
  }
  if (now < report_at_)
    return std::nullopt;
  reported_ = true;
  report_at_ = now + later_reports;
  return fmt::format(
      "the target has been in trouble for {} s; trying again, and skipping nothing: {}",
      std::chrono::duration_cast<std::chrono::seconds>(now - since_).count(), lasting()->what);
}

std::optional<blockage> trouble_watch::lasting() const {
  if (!reported_ || troubles_.empty())
    return std::nullopt;
  return blockage{troubles_.begin()->second, since_};
}

} // namespace penstock
