#include "tests/bench/figures.hpp"

#include "tests/bench/workload.hpp"
#include "tests/support/surroundings.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>

namespace penstock::test {
namespace {

using nlohmann::ordered_json;

ordered_json& results() {
  static ordered_json all{{"format", 1},
                          {"events", usual_events()},
                          {"figures", ordered_json::object()},
                          {"targets", ordered_json::object()}};
  return all;
}

void save() {
  save_result("figures.json", results().dump(2) + "\n");
  std::ignore = std::fflush(stdout);
}

ordered_json::json_pointer place_of(const figure_name& name) {
  return ordered_json::json_pointer{"/figures"} / name.work / name.who / name.measure;
}

std::string rounded(double number) {
  return number >= 100 ? fmt::format("{:.0f}", number) : fmt::format("{:.3g}", number);
}

} // namespace

void save_result(const std::string& name, const std::string& contents) {
  if (const auto folder = variable("PENSTOCK_RESULTS")) {
    std::ofstream file{std::filesystem::path{*folder} / name};
    if (!(file << contents << std::flush))
      throw std::runtime_error{fmt::format("{} cannot be written in {}", name, *folder)};
  }
}

void record(const figure_name& name, double measured) {
  ordered_json& entry = results()["figures"][name.work][name.who][name.measure];
  entry["runs"].push_back(measured);
  auto runs = entry["runs"].get<std::vector<double>>();
  std::ranges::sort(runs);
  entry["median"] = (runs[(runs.size() - 1) / 2] + runs[runs.size() / 2]) / 2;
  entry["least"] = runs.front();
  entry["most"] = runs.back();
  save();
}

std::optional<spread> figure(const figure_name& name) {
  const auto place = place_of(name);
  if (!results().contains(place))
    return std::nullopt;
  const ordered_json& entry = results().at(place);
  return spread{entry["median"], entry["least"], entry["most"]};
}

std::vector<double> runs_of(const figure_name& name) {
  return results().value(place_of(name) / "runs", std::vector<double>{});
}

void print_figures(const std::string& work) {
  fmt::print("\n{}\n", work);
  for (const auto& [who, measures] : results()["figures"][work].items()) {
    fmt::print("  {}\n", who);
    for (const auto& [measure, entry] : measures.items())
      fmt::print("    {:<24}{:>9}  ({} to {})\n", measure, rounded(entry["median"]),
                 rounded(entry["least"]), rounded(entry["most"]));
  }
  save();
}

void judge(const std::string& what, double measured, bound kind, double target) {
  const bool is_met = kind == bound::at_least ? measured >= target : measured <= target;
  const char* limit = kind == bound::at_least ? "at least" : "at most";
  fmt::print("{}: {}: {} ({} {})\n", is_met ? "met" : "MISSED", what, rounded(measured), limit,
             target);
  results()["targets"][what] = {{"measured", measured}, {limit, target}, {"met", is_met}};
  save();
}

void judge(const std::string& what, const figure_name& over, const figure_name& under, bound kind,
           double target) {
  const auto one = figure(over);
  const auto other = figure(under);
  if (one && other) {
    judge(what, one->median / other->median, kind, target);
    return;
  }
  fmt::print("not measured: {}\n", what);
  results()["targets"][what] = nullptr;
  save();
}

} // namespace penstock::test
