#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// What one replay of a capture found. Its JSON, with these names, is a stored format.
namespace penstock {

/// One statement of the capture.
struct sql_sample {
  /// Its row there. Zero if there is no sample.
  std::int64_t number = 0;
  /// A very long one ends in dots.
  std::string sql;
  /// Its error, or its EXPLAIN.
  std::string detail;
};

/// How the statements of one SQL id fared on one side.
struct side_figures {
  /// Those that were sent. The times are only of those that went well.
  std::int64_t runs = 0;
  std::int64_t errors = 0;
  /// Too slow, or too long in waiting for a lock.
  std::int64_t timeouts = 0;
  /// By a deadlock or a lost connection.
  std::int64_t aborted = 0;
  std::int64_t skipped = 0;
  std::int64_t min_us = 0;
  std::int64_t mean_us = 0;
  std::int64_t p95_us = 0;
  std::int64_t p99_us = 0;
  std::int64_t max_us = 0;
  sql_sample slowest;
  sql_sample failed;

  [[nodiscard]] std::int64_t successes() const { return runs - errors - timeouts - aborted; }
};

struct statement_figures {
  std::string sql_id;
  std::string kind;
  std::string text;
  /// That of its first statement.
  std::string database;
  std::vector<std::string> tables;
  /// The joined tables whose shard column it leaves out.
  std::vector<std::string> unpruned;
  side_figures old_side;
  side_figures new_side;
  /// Runs that failed on the new side, and not on the old.
  std::int64_t incompatible = 0;
  /// Pairs of results. The second and third are among the first.
  std::int64_t compared = 0;
  std::int64_t different = 0;
  std::int64_t reordered = 0;
  std::int64_t not_comparable = 0;
  sql_sample differing;
};

struct server_record {
  std::string name;
  std::string version;
  bool took_writes = false;
  std::map<std::string, std::string> settings;
};

/// How well a side kept to the capture's pace.
struct pace_record {
  std::int64_t sent = 0;
  /// Statements that this process sent late, although their server was ready.
  std::int64_t late = 0;
  /// The longest delays.
  std::int64_t client_lag_ms = 0;
  std::int64_t server_lag_ms = 0;
};

struct side_record {
  /// Empty if the round left this side out.
  std::vector<server_record> servers;
  double seconds = 0;
  pace_record pacing;
  /// By the reason.
  std::map<std::string, std::int64_t> skipped;
};

struct round_heading {
  std::string label;
  /// In UTC, so that they sort.
  std::string started_at;
  std::string penstock_version;
  bool is_complete = false;
  std::string capture;
  std::int64_t capture_statements = 0;
  /// Zero for flat out.
  double speed = 1;
  std::int64_t timeout_ms = 0;
  bool hashed = false;
  std::vector<std::string> allowed;
  side_record old_side;
  side_record new_side;
};

struct replay_round {
  round_heading heading;
  std::vector<statement_figures> statements;
};

} // namespace penstock
