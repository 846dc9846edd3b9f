#pragma once

#include "app/preflight.hpp"
#include "app/report.hpp"

#include <nlohmann/json.hpp>

namespace penstock {

/// How a job stands, as its targets and its stream tell.
struct job_standing {
  /// As `status` prints them.
  json result;
  std::string text;
  exit_status status = exit_status::done;
  /// By the name of each target that answered.
  std::map<std::string, checkpoint_map> checkpoints;
};

/// Requires the stream and the targets reached. Nothing if no target answers.
[[nodiscard]] std::optional<job_standing> find_standing(preflight& job);

} // namespace penstock
