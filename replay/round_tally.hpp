#pragma once

#include "core/ownership.hpp"
#include "replay/latencies.hpp"
#include "replay/logged_statement.hpp"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <unordered_map>

namespace penstock {

/// What became of one statement on one side.
struct sql_outcome {
  enum class kind : std::uint8_t { done, error, timeout, aborted, skipped };
  enum class result_use : std::uint8_t { none, not_comparable, as_set, in_order };

  kind sort = kind::skipped;
  result_use comparison = result_use::none;
  unsigned error_code = 0;
  std::int64_t time_us = 0;
  /// Of its rows in any order, and in theirs.
  std::uint64_t set_hash = 0;
  std::uint64_t order_hash = 0;
};

/// Gathers a round's figures from any number of threads, and pairs each statement's outcomes.
class round_tally {
public:
  struct entry {
    statement_figures figures;
    std::array<latency_histogram, 2> times;
    /// Whole, and with the database that its server knows.
    std::array<logged_statement, 2> slowest;
  };

  explicit round_tally(bool has_both_sides) : has_both_sides_{has_both_sides} {}

  /// `describe` is called only for a new id. The entry stays where it is.
  [[nodiscard]] entry& enrol(std::uint64_t id, const std::function<statement_figures()>& describe);
  /// `message` is the server's error, if there is one.
  void record(entry& under, sync_side side, std::int64_t number, const logged_statement& sent,
              const sql_outcome& result, const std::string& message);

  /// How many more outcomes this side has than the other.
  [[nodiscard]] std::int64_t lead_of(sync_side side) const {
    return side == sync_side::new_side ? new_lead_.load() : -new_lead_;
  }

  /// By SQL id, with their times filled in. Requires that nothing more is recorded.
  [[nodiscard]] std::vector<entry*> finish();

private:
  bool has_both_sides_;
  std::atomic<std::int64_t> new_lead_ = 0;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, entry> entries_;
  /// By number: the statements that only one side has come to.
  absl::flat_hash_map<std::int64_t, sql_outcome> unpaired_;
  absl::flat_hash_map<std::int64_t, std::string> unpaired_errors_;
};

[[nodiscard]] side_figures& figures_of(statement_figures& both, sync_side side);

} // namespace penstock
