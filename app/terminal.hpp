#pragma once

#include "core/run_status.hpp"

#include <chrono>
#include <optional>
#include <string>

/// The line of progress that a command shows on a terminal.
namespace penstock {

[[nodiscard]] std::string to_string(const tally& counts);

/// Does nothing unless standard error is a terminal.
class progress_line {
public:
  progress_line() = default;
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line();

  void show(const run_status& status);

private:
  std::chrono::steady_clock::time_point shown_at_ = std::chrono::steady_clock::now();
  std::int64_t settled_before_ = 0;
};

/// The same for work whose size is roughly known.
class progress_bar {
public:
  progress_bar() = default;
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar();

  /// `expected` is zero if it is not known.
  void show(std::int64_t done, std::int64_t expected, std::int64_t mismatches);

private:
  /// When work was first seen, and how much: a resumed comparison does not start from nothing.
  std::optional<std::pair<std::chrono::steady_clock::time_point, std::int64_t>> first_;
  std::chrono::steady_clock::time_point logged_at_;
};

} // namespace penstock
