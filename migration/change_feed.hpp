#pragma once

#include "config/job.hpp"
#include "connectors/source.hpp"
#include "core/router.hpp"
#include "core/shadow_keys.hpp"
#include "migration/pace.hpp"

#include <functional>
#include <map>
#include <memory>
#include <set>

namespace penstock {

using stretch_map = std::map<partition_id, stretch>;

/// The keys of some more messages of a partition.
struct key_news {
  partition_id partition;
  position reached;
  std::vector<changed_key> keys;
  /// Why the keys of some of the messages are unknown. Empty if none are.
  std::string gap;
  /// Which source tables have changed rows of which destinations. A shadow log does not tell.
  std::set<std::pair<const table*, table_name>> routes;
};

/// Tells which keys stretches of the stream have changed. It joins no group and writes nothing.
/// Any call may throw `failure`.
class change_feed {
public:
  using visitor = std::function<void(const key_news&)>;

  /// Both must outlive it. It connects when it has to.
  change_feed(const job& plan, const catalog& tables) : plan_{&plan}, tables_{&tables} {}

  [[nodiscard]] extent_map extents() { return input().extents(); }

  /// Takes what this machine's shadow logs have from there, and the rest from the stream.
  void recall(stretch_map wanted, const pace& time, const visitor& visit);
  /// Takes it all from the stream.
  void read(const stretch_map& wanted, const pace& time, const visitor& visit);

private:
  [[nodiscard]] source& input();

  const job* plan_;
  const catalog* tables_;
  std::unique_ptr<source> input_;
};

} // namespace penstock
