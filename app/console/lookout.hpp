#pragma once

#include "app/console/node_panel.hpp"
#include "app/preflight.hpp"
#include "core/lag_clock.hpp"

#include <nlohmann/json.hpp>

#include <condition_variable>
#include <deque>
#include <thread>

namespace penstock {

/// Looks at the whole job every few seconds, over connections and on a thread of its own. So any
/// number of browsers and scrapers cost the servers the same.
class lookout {
public:
  /// `node` is null unless this process runs the job.
  lookout(invocation job, std::shared_ptr<node_panel> node);

  /// What it last saw, with how this node stands now:
  ///
  ///   status      as the command has it, with `lag_seconds`; null before the first look
  ///   node        as `node_panel::read`, or null
  ///   bottleneck  its stage and why
  ///   history     of the last minutes: when, this node's events a second, and the lag
  [[nodiscard]] json read();

  /// Has it look again at once, at this text of the job if there is one.
  void hurry(std::optional<std::string> text = {});

private:
  void watch(const std::stop_token& stop);
  /// Returns `status`.
  [[nodiscard]] json look();
  void open(const invocation& call);
  void recall_ends();
  void remember(json status, json problems);

  std::shared_ptr<node_panel> node_;
  /// These two belong to its thread.
  std::optional<preflight> job_;
  lag_clock clock_;

  std::mutex mutex_;
  std::condition_variable_any woken_;
  invocation call_;
  bool is_hurried_ = false;
  bool has_new_text_ = true;
  json status_;
  json problems_ = json::array();
  std::deque<json> history_;
  std::int64_t earlier_events_ = 0;

  std::jthread thread_;
};

} // namespace penstock
