#pragma once

#include "core/ledger.hpp"
#include "core/node_report.hpp"
#include "core/reading.hpp"
#include "core/trouble_watch.hpp"

namespace penstock {

/// Works out what a node says of itself.
class node_reporter {
public:
  using time_point = std::chrono::steady_clock::time_point;

  explicit node_reporter(node_report identity) : identity_{std::move(identity)} {}

  /// For the answer to every poll.
  void note(const arrivals& news, time_point now);
  void note_movement(time_point now) { moved_at_ = now; }

  /// `trouble` is that with the targets.
  [[nodiscard]] node_report report(const ledger& books, std::optional<blockage> trouble,
                                   time_point now);
  [[nodiscard]] const std::string& member() const { return identity_.member; }

private:
  /// A partition that is stopped, or a stream that is away.
  [[nodiscard]] std::optional<blockage> find_obstacle(const ledger& books, time_point now);

  node_report identity_;
  std::string stream_trouble_;
  time_point moved_at_;
  std::optional<time_point> assigned_at_;
  std::optional<time_point> obstructed_at_;
};

} // namespace penstock
