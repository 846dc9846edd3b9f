#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// A function for each command. Each prints its own report.
namespace penstock {

enum class exit_status : std::uint8_t {
  done = 0,
  rows_held = 1, ///< Or different.
  refused = 2,   ///< Bad usage, job file or preflight. Nothing was changed.
  failed = 3
};

struct invocation {
  std::filesystem::path job_file;
  bool json = false;
  /// What to take for the file's contents, if not those.
  std::optional<std::string> text;
};

struct run_options {
  bool until_end = false;
  bool dry_run = false;
  bool sources_down = false;
  std::vector<std::string> skips;
  /// In place of the job's `http`. It may be "off".
  std::string http;
};

/// Each but the first two may be empty.
struct init_options {
  std::string source;
  std::string target;
  std::string brokers;
  std::vector<std::string> properties;
  std::vector<std::string> topics;
  std::vector<std::string> databases;
  std::string format;
  std::string time_zone;
  std::string name;
};

/// One of the first five is set.
struct rewind_options {
  bool to_earliest = false;
  bool to_latest = false;
  bool keep_offsets = false;
  std::string to_time;
  std::vector<std::string> to_offsets;
  /// Each is empty for all.
  std::string topic;
  std::string target;
  bool apply = false;
};

struct inspect_options {
  /// If set, it is read in place of the job's stream.
  std::filesystem::path file;
  std::string topic;
  std::optional<std::int32_t> partition;
  std::optional<std::int64_t> offset;
  /// Of each partition.
  std::int64_t count = 10;
};

struct verify_options {
  /// At most one of these three is set.
  bool changed = false;
  bool known = false;
  bool resume = false;
  /// Each is empty for all.
  std::string target;
  std::vector<std::string> tables;
  std::optional<std::chrono::milliseconds> timeout;
  std::optional<std::int64_t> rows_per_second;
  std::filesystem::path html;
};

struct repair_options {
  bool apply = false;
  std::int64_t max_rows = 10'000;
};

struct copy_options {
  /// Each is empty for all.
  std::string target;
  std::vector<std::string> tables;
  bool replace = false;
  bool restart = false;
  std::optional<std::int64_t> rows_per_second;
};

/// Of `schema`, `audit` and `ids`.
struct survey_options {
  /// Each is empty for all.
  std::string target;
  std::vector<std::string> tables;
  std::optional<std::int64_t> rows_per_second;
};

struct cutover_options {
  bool rollback = false;
  bool force = false;
  bool dry_run = false;
  bool history = false;
  std::optional<int> percent;
  std::vector<std::string> allowed;
  std::vector<std::string> tables;
};

/// With neither a table nor ids, every held row of the job.
struct held_selection {
  std::string target;
  std::string table;
  /// Each is the start of an id.
  std::vector<std::string> ids;
  /// Nothing to list all.
  std::optional<std::int64_t> limit;
};

[[nodiscard]] exit_status run_command(const invocation& given, const run_options& options);
[[nodiscard]] exit_status init_command(const invocation& call, const init_options& options);
[[nodiscard]] exit_status discover_command(const invocation& call);
[[nodiscard]] exit_status console_command(const invocation& call, const std::string& http);
[[nodiscard]] exit_status check_command(const invocation& call);
[[nodiscard]] exit_status grants_command(const invocation& call);
[[nodiscard]] exit_status conformance_command(const invocation& call);
[[nodiscard]] exit_status status_command(const invocation& call);
[[nodiscard]] exit_status rewind_command(const invocation& call, const rewind_options& options);
[[nodiscard]] exit_status verify_command(const invocation& call, const verify_options& options);
[[nodiscard]] exit_status repair_command(const invocation& call, const verify_options& finding,
                                         const repair_options& options);
[[nodiscard]] exit_status schema_create_command(const invocation& call,
                                                const survey_options& options, bool apply,
                                                bool defers_indexes);
[[nodiscard]] exit_status schema_index_command(const invocation& call,
                                               const survey_options& options, bool apply);
[[nodiscard]] exit_status schema_sequences_command(const invocation& call,
                                                   const survey_options& options, bool apply);
[[nodiscard]] exit_status schema_diff_command(const invocation& call,
                                              const survey_options& options);
[[nodiscard]] exit_status audit_command(const invocation& call, const survey_options& options);
[[nodiscard]] exit_status ids_command(const invocation& call, const survey_options& options);
[[nodiscard]] exit_status copy_command(const invocation& call, const copy_options& options);
[[nodiscard]] exit_status cutover_command(const invocation& call, const cutover_options& options);
[[nodiscard]] exit_status inspect_command(const invocation& call, const inspect_options& options);
[[nodiscard]] exit_status held_list_command(const invocation& call, const held_selection& which);
[[nodiscard]] exit_status held_retry_command(const invocation& call);
[[nodiscard]] exit_status held_drop_command(const invocation& call, const held_selection& which,
                                            bool apply);

} // namespace penstock
