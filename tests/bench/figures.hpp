#pragma once

#include <optional>
#include <string>
#include <vector>

namespace penstock::test {

/// Writes a file into the folder that PENSTOCK_RESULTS names, if any.
void save_result(const std::string& name, const std::string& contents);

/// Measurements, by what was done, by whom, and what was measured. Each addition is also saved in
/// figures.json.
struct figure_name {
  std::string work;
  std::string who;
  std::string measure;
};

inline constexpr const char* time_measure = "seconds";

struct spread {
  double median = 0;
  double least = 0;
  double most = 0;
};

void record(const figure_name& name, double measured);
/// Nothing if it was not measured in this run.
[[nodiscard]] std::optional<spread> figure(const figure_name& name);
/// Each measurement, in the order of the rounds.
[[nodiscard]] std::vector<double> runs_of(const figure_name& name);
/// Prints everything that was measured of this work.
void print_figures(const std::string& work);

enum class bound : std::uint8_t { at_least, at_most };

/// Prints and records whether a figure meets its target. Missing one fails nothing.
void judge(const std::string& what, double measured, bound kind, double target);
/// The same for the ratio of two medians.
void judge(const std::string& what, const figure_name& over, const figure_name& under, bound kind,
           double target);

} // namespace penstock::test
