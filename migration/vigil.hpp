#pragma once

#include "migration/inquiry.hpp"

#include <deque>
#include <set>
#include <stop_token>

namespace penstock {

/// Continuous checking of one target, inside `run`. Each node compares the keys that changed on its
/// own partitions. The one that has the first partition also hears every finding, and alerts.
class vigil {
public:
  explicit vigil(subject given) : about_{std::move(given)} {}

  /// One round. It logs what prevents that, and throws nothing: the stream matters more.
  void keep(const std::set<partition_id>& owned, const std::stop_token& stop);

private:
  void check(const std::set<partition_id>& owned, const std::stop_token& stop);
  /// The checkpoints as they were `delay` ago, given those of now.
  [[nodiscard]] checkpoint_map ripe(const checkpoint_map& now);
  void alert(const std::vector<finding>& findings);
  void warn_once(const diagnostic& problem);

  subject about_;
  std::deque<std::pair<pace::clock::time_point, checkpoint_map>> history_;
  std::set<std::pair<table_name, row_key>> alerted_;
  std::int64_t unchecked_ = 0;
  std::set<std::string> warnings_;
};

} // namespace penstock
