#pragma once

#include "core/intake_valve.hpp"

#include <string>

namespace penstock {

/// The stages of a node, as an operator sees them.
enum class flow_stage : std::uint8_t { none, stream, intake, routing, target };

[[nodiscard]] std::string_view to_string(flow_stage stage);

struct flow_facts {
  bool is_behind = false;
  intake_valve::setting valve;
  /// Each is empty unless it is so.
  std::string stream_trouble;
  std::string stopped_partition;
  std::string target_trouble;
  /// Each from 0 to 1: of the budget of bytes, and of the busiest target's lanes' time.
  double credit_used = 0;
  double lanes_busy = 0;
};

struct bottleneck {
  flow_stage stage = flow_stage::none;
  std::string why;
  /// Whether it stops the flow, or only slows it.
  bool is_stuck = false;
};

[[nodiscard]] bottleneck find_bottleneck(const flow_facts& facts);

} // namespace penstock
