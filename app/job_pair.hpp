#pragma once

#include "app/preflight.hpp"
#include "migration/inquiry.hpp"

#include <filesystem>
#include <list>
#include <map>
#include <optional>

namespace penstock {

/// A forward job and its reverse, opened as far as a cut-over needs. Calls throw `failure`.
class job_pair {
public:
  /// Takes the forward job's file, and reads both. It connects to nothing.
  explicit job_pair(const invocation& call);

  /// The one that has this side as its sources.
  [[nodiscard]] const job& plan_of(sync_side side) const { return *jobs_.at(side).plan; }
  [[nodiscard]] const sync_config& terms() const { return *plan_of(sync_side::old_side).sync; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// The same job, with its stream and targets reached and its tables bound.
  [[nodiscard]] preflight& open(sync_side side);
  /// One for each of its targets, unthrottled. Requires that the job has checkpoints.
  [[nodiscard]] std::list<inquiry>& inquiries(sync_side side, const pace& time);

  /// Refuses a table of the new side whose changes the reverse job would not bring back as the
  /// forward job expects.
  void check_tables();

private:
  void check_settings() const;

  std::filesystem::path folder_;
  std::map<sync_side, preflight> jobs_;
  std::map<sync_side, std::list<inquiry>> inquiries_;
};

} // namespace penstock
