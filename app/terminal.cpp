#include "app/terminal.hpp"

#include <fmt/core.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <unistd.h>

namespace penstock {
namespace {

constexpr std::chrono::milliseconds redraw_interval{500};

/// Goes to the start of the line, and wipes it. Empty unless that is safe to print.
std::string_view wipe() {
  static const bool is_terminal = isatty(STDERR_FILENO) == 1;
  return is_terminal ? "\r\033[K" : "";
}

} // namespace

void start_log(bool verbose) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("penstock"));
  spdlog::set_pattern(fmt::format("{}%Y-%m-%d %H:%M:%S %v", wipe()));
  spdlog::set_level(verbose ? spdlog::level::debug : spdlog::level::info);
}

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
  if (wipe().empty() || done == 0)
    return;
  const auto now = std::chrono::steady_clock::now();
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
