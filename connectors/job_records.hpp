#pragma once

#include "core/node_report.hpp"
#include "core/rule.hpp"

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace penstock {

/// What one target's checkpoints rest on.
struct job_history {
  /// The target's name in the job file.
  std::string target;
  /// As far as they decide where rows go.
  std::vector<rule> rules;
  /// How many partitions each topic had at the job's first start.
  std::map<std::string, std::int32_t> first_partitions;
};

/// What a job keeps in a target so that any machine can learn how it stands. Calls throw as the
/// target's do.
class job_records {
public:
  virtual ~job_records() = default;

  [[nodiscard]] virtual std::optional<job_history> read_history() = 0;
  /// That of another job on this server.
  [[nodiscard]] virtual std::optional<job_history> read_history(const std::string& job_name) = 0;
  virtual void write_history(const job_history& history) = 0;

  /// Replaces that node's last report.
  virtual void announce(const node_report& report) = 0;
  [[nodiscard]] virtual std::vector<heartbeat> list_heartbeats() = 0;
  virtual void forget(const std::string& node) = 0;
};

} // namespace penstock
