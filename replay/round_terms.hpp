#pragma once

#include "config/job.hpp"
#include "replay/sql_nature.hpp"

namespace penstock {

/// What a round is asked to do.
struct round_terms {
  std::filesystem::path capture;
  /// Of the job's sources and targets.
  std::vector<std::string> servers;
  /// Zero for flat out.
  double speed = 1;
  std::chrono::milliseconds timeout = std::chrono::seconds{30};
  bool hashes = false;
  /// Its `writes` go only to the servers that the job calls disposable.
  sql_powers allowed;
};

} // namespace penstock
