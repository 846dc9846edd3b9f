#pragma once

#include "core/node_report.hpp"

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace penstock {

/// Decides whether a node may join the group with its job's name: only if the group writes to the
/// same targets. Addresses cannot show that, and neither can stored ids, which a rehearsal's copy
/// has too. So a member of the group must be seen to write its heartbeat on every one of them.
class admission {
public:
  enum class verdict : std::uint8_t { admitted, refused, undecided };

  /// `node` is this node's id.
  explicit admission(std::string node) : node_{std::move(node)} {}

  /// Takes the group's members, and each target's heartbeats, as they are now.
  [[nodiscard]] verdict judge(std::set<std::string> members,
                              std::span<const std::vector<heartbeat>> by_target);

  /// How often in a row `judge` has seen the same members. Patience is counted in these, since
  /// time in which this node was frozen, or the group was changing, shows nothing.
  [[nodiscard]] int steady_looks() const { return steady_looks_; }

private:
  std::string node_;
  std::set<std::string> members_;
  int steady_looks_ = 0;
  std::map<std::pair<target_id, std::string>, std::chrono::milliseconds> first_seen_;
};

} // namespace penstock
