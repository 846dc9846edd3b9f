#pragma once

#include "core/move_entry.hpp"
#include "tests/simulation/pair/model_side.hpp"
#include "tests/simulation/run.hpp"

namespace penstock::simulation {

/// Two sides and their audit trail. It checks the invariants at every commit, so that no later
/// write can hide a wrong one.
class model_pair {
public:
  model_pair(scheduler& time, pair_habits ways);
  model_pair(const model_pair&) = delete;
  model_pair& operator=(const model_pair&) = delete;
  ~model_pair() = default;

  [[nodiscard]] model_side& at(sync_side side) {
    return side == sync_side::old_side ? old_side : new_side;
  }

  [[nodiscard]] move_entry last_step() const {
    return trail_.empty() ? move_entry{} : trail_.back();
  }
  /// Returns false if its sequence number is taken.
  [[nodiscard]] bool append(const move_entry& entry);
  /// Whether these are the markers that close a move's buckets, and not those that seal them.
  [[nodiscard]] bool is_closing(const ownership& state) const;

  /// For when all has come to rest.
  void check_end();

  /// The first failure stands.
  void fail(const std::string& what);
  /// Counts and traces an event.
  void note(const std::string& kind, std::string_view whose);

  scheduler* clock;
  verdict result;
  model_side old_side;
  model_side new_side;

private:
  void observe(model_side& on, const model_server::writes& after, bool is_user);
  void check_open_buckets();
  void check_row(const model_side& on, std::size_t id);

  std::vector<move_entry> trail_;
  /// By key: what users have committed, on either side.
  std::map<std::string, row> acknowledged_;
  /// A paused bucket has been written since the last move began.
  bool must_abort_ = false;
};

} // namespace penstock::simulation
