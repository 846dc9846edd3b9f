#pragma once

#include "replay/round.hpp"

#include <array>
#include <string_view>

namespace penstock {

/// The worst comes first.
enum class sql_verdict : std::uint8_t {
  incompatible,
  different,
  timed_out,
  slower,
  /// It never went well, and that is not the new side's doing.
  failing,
  /// It never went well on the old side, so there is nothing to hold the new one against.
  unchecked,
  ok,
  not_run
};

/// Those that count against the new side.
inline constexpr std::array regressions{sql_verdict::incompatible, sql_verdict::different,
                                        sql_verdict::timed_out, sql_verdict::slower};

[[nodiscard]] std::string_view to_string(sql_verdict given);
[[nodiscard]] constexpr bool is_regression(sql_verdict given) {
  return given < sql_verdict::failing;
}

/// When a statement counts as slower. Its mean must pass both.
struct slowness {
  double threshold_percent = 10;
  double floor_ms = 1;
};

/// What the new side adds to the mean, times its runs. Zero unless both sides have a time.
[[nodiscard]] std::int64_t added_us(const statement_figures& given);
/// How much there is of that regression, in its own unit. Zero for none.
[[nodiscard]] std::int64_t weight_of(sql_verdict regression, const statement_figures& given,
                                     const slowness& limit);
/// Whether the round would have shown that regression.
[[nodiscard]] bool could_show(sql_verdict regression, const statement_figures& given);

[[nodiscard]] sql_verdict judge(const statement_figures& given, const slowness& limit);
/// By verdict, and then by weight.
void rank(std::vector<statement_figures>& statements, const slowness& limit);

} // namespace penstock
