#pragma once

#include "core/partition.hpp"

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace penstock {

/// What a node is waiting for.
struct blockage {
  std::string what;
  std::chrono::steady_clock::time_point since;
};

/// Knows which of the targets' connections cannot get on, and when that is worth saying. A deadlock
/// that the next try cures is not; a target that neither answers nor fails is.
class trouble_watch {
public:
  using time_point = std::chrono::steady_clock::time_point;

  explicit trouble_watch(std::vector<std::string> target_names)
      : names_{std::move(target_names)}, moved_at_(names_.size()) {}

  void note(target_id on, std::size_t sink, const std::string& what, time_point now);
  void clear(target_id on, std::size_t sink) { troubles_.erase({sink, on}); }

  /// The target has answered for changes.
  void note_movement(target_id on, time_point now) { moved_at_.at(on) = now; }
  /// Takes what the target has yet to answer for: any changes, and an errand from that time.
  void note_waiting(target_id on, bool has_changes, std::optional<time_point> errand,
                    time_point now);

  /// A line for the log, if one is due.
  [[nodiscard]] std::optional<std::string> take_news(time_point now);
  /// Nothing unless the trouble has lasted.
  [[nodiscard]] std::optional<blockage> lasting() const;

private:
  std::vector<std::string> names_;
  std::vector<time_point> moved_at_;
  /// By sink and target, so that mere silence comes after every error.
  std::map<std::pair<std::size_t, target_id>, std::string> troubles_;
  time_point since_;
  time_point report_at_;
  bool reported_ = false;
};

} // namespace penstock
