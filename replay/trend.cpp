#include "replay/trend.hpp"

#include <algorithm>

namespace penstock {
namespace {

std::optional<std::int64_t> mean_of(const side_figures& side) {
  return side.successes() > 0 ? std::optional{side.mean_us} : std::nullopt;
}

} // namespace

std::string_view to_string(sql_standing given) {
  constexpr std::array names{"regressed", "open", "not_seen", "fixed", "ok"};
  return names.at(static_cast<std::size_t>(given));
}

void trend_chain::add(const replay_round& next, owner_list& owners) {
  for (auto& [id, trend] : trends_) {
    trend.points.emplace_back();
    trend.standing = sql_standing::not_seen;
  }
  ++rounds_;
  for (const statement_figures& each : next.statements) {
    sql_trend& trend = trends_[each.sql_id];
    if (trend.points.empty()) {
      trend = {each.sql_id, each.text, each.tables, owners.group_of(each)};
      trend.points.resize(rounds_);
    }
    advance(trend, each, next.heading.is_complete);
  }
}

void trend_chain::advance(sql_trend& trend, const statement_figures& now, bool is_complete) const {
  const sql_verdict found = judge(now, limit_);
  trend.points.back() = {found, now.new_side.runs, mean_of(now.old_side), mean_of(now.new_side)};
  trend.added_us = added_us(now);
  bool is_news = false;
  for (const sql_verdict each : regressions) {
    if (weight_of(each, now, limit_) > 0)
      is_news = trend.unsettled.insert(each).second || is_news;
    else if (is_complete && could_show(each, now)) // Or the run that fails may not have come yet.
      trend.unsettled.erase(each);
  }
  trend.has_ever_regressed = trend.has_ever_regressed || is_news;

  if (is_regression(found))
    trend.standing = is_news ? sql_standing::regressed : sql_standing::open;
  else if (found == sql_verdict::ok && trend.unsettled.empty())
    trend.standing = trend.has_ever_regressed ? sql_standing::fixed : sql_standing::ok;
  else
    trend.standing = sql_standing::not_seen;
}

std::vector<const sql_trend*> trend_chain::ranked() const {
  std::vector<const sql_trend*> all;
  all.reserve(trends_.size());
  for (const auto& [id, trend] : trends_)
    all.push_back(&trend);
  std::ranges::sort(all, {}, [](const sql_trend* each) {
    // What was never run, and never had a fault, presses nobody.
    const bool is_idle = each->standing == sql_standing::not_seen && each->unsettled.empty();
    return std::tuple{is_idle, each->standing,
                      each->unsettled.empty() ? sql_verdict::ok : *each->unsettled.begin(),
                      -each->added_us, std::string_view{each->sql_id}};
  });
  return all;
}

} // namespace penstock
