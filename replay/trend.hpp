#pragma once

#include "replay/owners.hpp"
#include "replay/verdict.hpp"

#include <optional>
#include <set>

namespace penstock {

/// Where a statement stands after the last round. The most pressing comes first.
enum class sql_standing : std::uint8_t {
  regressed, ///< The last round found something that was not open before.
  open,
  /// The last round did not run it, or not in a way that could show what is open.
  not_seen,
  fixed,
  ok
};

[[nodiscard]] std::string_view to_string(sql_standing given);

/// One SQL id through the rounds.
struct sql_trend {
  struct point {
    sql_verdict verdict = sql_verdict::not_run;
    std::int64_t runs = 0;
    /// Nothing for a side on which it never went well.
    std::optional<std::int64_t> old_mean_us;
    std::optional<std::int64_t> new_mean_us;
  };

  std::string sql_id;
  std::string text;
  std::vector<std::string> tables;
  table_group group;
  /// By round. Nothing where it was absent.
  std::vector<std::optional<point>> points;
  sql_standing standing = sql_standing::not_seen;
  /// The regressions that some round has found, and no later one has seen gone.
  std::set<sql_verdict> unsettled;
  bool has_ever_regressed = false;
  /// In the last round that had it.
  std::int64_t added_us = 0;
};

/// Chains rounds by SQL id, and keeps only a few figures of each.
class trend_chain {
public:
  explicit trend_chain(slowness limit) : limit_{limit} {}

  /// Oldest first.
  void add(const replay_round& next, owner_list& owners);
  /// By standing, and then by what is unsettled and by the time added.
  [[nodiscard]] std::vector<const sql_trend*> ranked() const;

private:
  void advance(sql_trend& trend, const statement_figures& now, bool is_complete) const;

  slowness limit_;
  std::size_t rounds_ = 0;
  std::map<std::string, sql_trend> trends_;
};

} // namespace penstock
