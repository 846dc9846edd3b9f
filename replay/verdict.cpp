#include "replay/verdict.hpp"

#include <algorithm>

namespace penstock {
namespace {

bool has_both_times(const statement_figures& given) {
  return given.old_side.successes() > 0 && given.new_side.successes() > 0;
}

std::int64_t unanswered(const side_figures& side) {
  return side.timeouts + side.aborted;
}

bool is_slower(const statement_figures& given, const slowness& limit) {
  const auto before = static_cast<double>(given.old_side.mean_us);
  const double added = static_cast<double>(given.new_side.mean_us) - before;
  return added > before * limit.threshold_percent / 100 && added >= limit.floor_ms * 1000;
}

} // namespace

std::string_view to_string(sql_verdict given) {
  constexpr std::array names{"incompatible", "different", "timed_out", "slower",
                             "failing",      "unchecked", "ok",        "not_run"};
  return names.at(static_cast<std::size_t>(given));
}

std::int64_t added_us(const statement_figures& given) {
  return has_both_times(given)
             ? (given.new_side.mean_us - given.old_side.mean_us) * given.new_side.successes()
             : 0;
}

std::int64_t weight_of(sql_verdict regression, const statement_figures& given,
                       const slowness& limit) {
  switch (regression) {
  case sql_verdict::incompatible:
    return given.incompatible;
  case sql_verdict::different:
    return given.different;
  case sql_verdict::timed_out:
    return std::max<std::int64_t>(unanswered(given.new_side) - unanswered(given.old_side), 0);
  default:
    return is_slower(given, limit) ? added_us(given) : 0;
  }
}

bool could_show(sql_verdict regression, const statement_figures& given) {
  if (regression == sql_verdict::different)
    return given.compared > 0;
  return regression == sql_verdict::slower ? has_both_times(given) : given.new_side.successes() > 0;
}

sql_verdict judge(const statement_figures& given, const slowness& limit) {
  for (const sql_verdict each : regressions)
    if (weight_of(each, given, limit) > 0)
      return each;
  if (given.new_side.runs == 0)
    return sql_verdict::not_run;
  if (given.new_side.successes() == 0)
    return sql_verdict::failing;
  return given.old_side.runs > 0 && given.old_side.successes() == 0 ? sql_verdict::unchecked
                                                                    : sql_verdict::ok;
}

void rank(std::vector<statement_figures>& statements, const slowness& limit) {
  std::vector<std::tuple<sql_verdict, std::int64_t, std::size_t>> order;
  order.reserve(statements.size());
  for (const statement_figures& each : statements) {
    const sql_verdict found = judge(each, limit);
    order.emplace_back(found,
                       is_regression(found) ? -weight_of(found, each, limit) : -added_us(each),
                       order.size());
  }
  std::ranges::sort(order);
  std::vector<statement_figures> ranked;
  ranked.reserve(order.size());
  for (const auto& each : order)
    ranked.push_back(std::move(statements[std::get<2>(each)]));
  statements = std::move(ranked);
}

} // namespace penstock
