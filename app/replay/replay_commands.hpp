#pragma once

#include "app/commands.hpp"
#include "replay/round_terms.hpp"
#include "replay/verdict.hpp"

namespace penstock {

struct parse_options {
  /// Each is `FILE` or `SHARD=FILE`.
  std::vector<std::string> logs;
  std::filesystem::path out;
  /// Each is `WHAT=HEADING`. Empty for logs.
  std::vector<std::string> columns;
  std::string time_zone = "UTC";
  /// For statements whose log does not tell.
  std::string database;
  std::size_t top = 10;
};

/// Of `replay report` and `replay compare`.
struct review_options {
  /// Empty for the last, or for all.
  std::vector<std::string> rounds;
  slowness limit;
  /// In place of the job's.
  std::filesystem::path owners;
  /// Empty for everyone's.
  std::string owner;
  std::optional<std::size_t> top;
  std::filesystem::path csv;
  std::filesystem::path html;
};

struct classify_options {
  std::string sql;
  /// Empty for the only target.
  std::string server;
  std::string database;
};

[[nodiscard]] exit_status replay_parse_command(const invocation& call,
                                               const parse_options& options);
/// An empty label stands for the time.
[[nodiscard]] exit_status replay_run_command(const invocation& call, const round_terms& terms,
                                             std::string label);
[[nodiscard]] exit_status replay_report_command(const invocation& call,
                                                const review_options& options);
[[nodiscard]] exit_status replay_compare_command(const invocation& call,
                                                 const review_options& options);
[[nodiscard]] exit_status classify_command(const invocation& call, const classify_options& options);

} // namespace penstock
