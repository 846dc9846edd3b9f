#include "app/terminal.hpp"

#include "app/log.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

constexpr std::chrono::milliseconds redraw_interval{500};
constexpr std::chrono::seconds log_interval{2};

/// Goes to the start of the line, and wipes it. Empty unless that is safe to print.
std::string_view wipe() {
  return logs_to_terminal() ? "\r\033[K" : "";
}

} // namespace

std::string to_string(const tally& counts) {
  return fmt::format(
      "read {} = written {} + merged {} + filtered {} + held {}{}", counts.read, counts.written,
      counts.merged, counts.filtered, counts.held,
      counts.stale > 0 ? fmt::format("; {} of those written were stale", counts.stale) : "");
}

progress_line::~progress_line() {
  std::fputs(std::string{wipe()}.c_str(), stderr);
}

void progress_line::show(const run_status& status) {
  const auto now = std::chrono::steady_clock::now();
  if (wipe().empty() || now < shown_at_ + redraw_interval)
    return;
  const std::int64_t settled = status.counts.settled();
  const std::chrono::duration<double> elapsed = now - std::exchange(shown_at_, now);
  const auto gained = static_cast<double>(settled - std::exchange(settled_before_, settled));
  fmt::print(stderr, "{}{} read, {} done, {} held now; {}", wipe(), status.counts.read, settled,
             status.rows_held,
             status.blocked.empty() ? fmt::format("{:.0f} a second", gained / elapsed.count())
                                    : "waiting for the target");
}

progress_bar::~progress_bar() {
  std::fputs(std::string{wipe()}.c_str(), stderr);
}

void progress_bar::show(std::int64_t done, std::int64_t expected, std::int64_t mismatches) {
  constexpr std::int64_t width = 20;
  const auto now = std::chrono::steady_clock::now();
  if (done > 0 && now >= logged_at_ + log_interval) {
    logged_at_ = now;
    log_progress(done, expected, mismatches);
  }
  if (wipe().empty() || done == 0)
    return;
  const auto [began, done_before] = first_ ? *first_ : first_.emplace(now, done);
  std::string rest = "?";
  if (done > done_before && expected > done) {
    const std::chrono::duration<double> left = (now - began) *
                                               static_cast<double>(expected - done) /
                                               static_cast<double>(done - done_before);
    const auto seconds = static_cast<std::int64_t>(left.count());
    rest = fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
  const std::string bar(static_cast<std::size_t>(done * width / std::max(done, expected)), '#');
  fmt::print(stderr, "{}[{:<{}}] {} rows{}; ETA {}", wipe(), bar, width, done,
             mismatches > 0 ? fmt::format(", {} mismatched", mismatches) : "", rest);
}

} // namespace penstock
