#include "app/log.hpp"

#include "app/report.hpp"

#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <nlohmann/json.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cstdlib>

namespace penstock {
namespace {

/// Set once, before any thread starts.
log_format chosen = log_format::text;

std::string json_line(std::string_view level, std::string_view message,
                      const json& more = json::object()) {
  json line{{"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone())},
            {"level", level},
            {"message", message}};
  line.update(more);
  return to_text(line) + "\n";
}

class json_formatter final : public spdlog::formatter {
public:
  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& out) override {
    const auto level = spdlog::level::to_string_view(entry.level);
    out.append(
        json_line({level.data(), level.size()}, {entry.payload.data(), entry.payload.size()}));
  }

  [[nodiscard]] std::unique_ptr<formatter> clone() const override {
    return std::make_unique<json_formatter>();
  }
};

std::string_view variable(const char* name) {
  const char* text = std::getenv(name); // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return text == nullptr ? "" : text;
}

} // namespace

void start_log(bool verbose, log_format format) {
  chosen = format;
  spdlog::set_default_logger(spdlog::stderr_logger_mt("penstock"));
  spdlog::set_level(verbose ? spdlog::level::debug : spdlog::level::info);
  if (format == log_format::json)
    spdlog::set_formatter(std::make_unique<json_formatter>());
  else // On a terminal, it first wipes the line of progress.
    spdlog::set_pattern(
        fmt::format("{}%Y-%m-%d %H:%M:%S %v", logs_to_terminal() ? "\r\033[K" : ""));
}

bool logs_to_terminal() {
  static const bool is_terminal = isatty(STDERR_FILENO) == 1 && variable("TERM") != "dumb";
  return is_terminal && chosen == log_format::text;
}

void log_problem(const diagnostic& problem) {
  const bool is_error = problem.level == severity::error;
  const std::string label = is_error ? "error" : "warning";
  if (chosen == log_format::json) {
    fmt::print(
        stderr, "{}",
        json_line(label, problem.what,
                  {{"where", problem.where}, {"effect", problem.effect}, {"fix", problem.fix}}));
    return;
  }
  std::string text = to_string(problem);
  if (logs_to_terminal() && variable("NO_COLOR").empty())
    text.replace(text.find(label + ": "), label.size(),
                 fmt::format("\033[1;{}m{}\033[0m", is_error ? 31 : 33, label));
  fmt::print(stderr, "{}\n", text);
}

void log_progress(std::int64_t done, std::int64_t expected, std::int64_t mismatches) {
  if (chosen == log_format::json)
    fmt::print(stderr, "{}",
               json_line("info", "progress",
                         {{"rows", done}, {"expected", expected}, {"mismatches", mismatches}}));
}

} // namespace penstock
