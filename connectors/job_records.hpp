#pragma once

#include "core/node_report.hpp"
#include "core/rule.hpp"

#include <optional>
#include <span>
#include <vector>

namespace penstock {

/// What a job keeps in a target so that any machine can learn how it stands. Calls throw as the
/// target's do.
class job_records {
public:
  virtual ~job_records() = default;

  /// The rules that the checkpoints were reached under, as far as they decide where rows go.
  [[nodiscard]] virtual std::optional<std::vector<rule>> read_routing() = 0;
  virtual void write_routing(std::span<const rule> rules) = 0;

  /// Replaces that node's last report.
  virtual void announce(const node_report& report) = 0;
  [[nodiscard]] virtual std::vector<heartbeat> list_heartbeats() = 0;
  virtual void forget(const std::string& node) = 0;
};

} // namespace penstock
