#pragma once

#include "connectors/sink.hpp"
#include "connectors/source.hpp"
#include "core/coordinator.hpp"
#include "core/event.hpp"
#include "core/unpacker.hpp"
#include "state/node_state.hpp"

#include <chrono>
#include <functional>
#include <memory>
#include <set>
#include <stop_token>
#include <string>

namespace penstock {

/// Continuous checking of a target.
struct checking {
  std::chrono::milliseconds every{};
  /// Is given this node's partitions. It may take long, but must end soon when it is asked to.
  std::function<void(const std::set<partition_id>&, const std::stop_token&)> round;
};

struct target_parts {
  std::shared_ptr<const catalog> tables;
  std::function<std::unique_ptr<sink>(const catalog&)> make_sink;
  /// Zero where one connection must do everything.
  std::size_t lanes = 0;
  std::optional<checking> checks;
};

/// Everything that a pipeline is made of.
struct pipeline_parts {
  std::vector<target_parts> targets;
  run_terms terms;

  std::shared_ptr<source> input;
  /// If set, the source is not joined, and these are read whoever else reads them.
  std::optional<std::vector<partition_id>> fixed_partitions;
  /// Is given a catalog for each target.
  std::function<unpacker(const partition_id&, const std::vector<const catalog*>&)> make_unpacker;
  /// Null to record nothing.
  std::shared_ptr<node_state> state;
};

/// A node's actors, from its source to its sinks. They start at once.
class pipeline {
public:
  explicit pipeline(pipeline_parts parts);
  ~pipeline();

  /// Waits a few seconds for the actors to end. Returns false if a server still blocks any, which
  /// then may go on using the parts.
  bool close();

  /// Asks it to finish what is in flight, and end.
  void stop();
  void abort(diagnostic reason);
  /// Returns early once the run has ended.
  [[nodiscard]] run_status wait(std::chrono::milliseconds patience);

private:
  struct runtime;
  std::unique_ptr<runtime> runtime_;
};

} // namespace penstock
