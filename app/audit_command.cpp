#include "app/commands.hpp"
#include "app/report.hpp"
#include "app/stock_display.hpp"
#include "app/survey.hpp"
#include "connectors/held_json.hpp"
#include "migration/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace penstock {
namespace {

constexpr std::size_t spreads_in_text = 50;

const char* name_of(audit_kind kind) {
  constexpr std::array names{"keyless",      "nullable_key", "unwritable", "duplicate",
                             "not_disjoint", "unroutable",   "misplaced",  "drift",
                             "child",        "unchecked"};
  return names.at(static_cast<std::size_t>(kind));
}

std::int64_t count_rows(const audit_finding& found) {
  std::int64_t total = 0;
  for (const std::int64_t rows : std::views::values(found.tables))
    total += rows;
  return total;
}

json finding_json(const audit_finding& found) {
  json tables = json::array();
  for (const std::string& name : std::views::keys(found.tables))
    tables.push_back(name);
  json examples = json::array();
  for (const audit_example& each : found.examples)
    examples.push_back(
        {{"table", each.table}, {"key", encode_values(each.key)}, {"holders", each.holders}});
  return {{"kind", name_of(found.kind)}, {"note", found.is_note}, {"where", found.where},
          {"what", found.what},          {"tables", tables},      {"rows", count_rows(found)},
          {"examples", examples},        {"fix", found.fix},      {"statements", found.statements}};
}

std::string finding_text(const audit_finding& found) {
  const std::int64_t rows = count_rows(found);
  std::vector<std::string> lines{
      fmt::format("{}{}: {}", name_of(found.kind), found.is_note ? " (note)" : "", found.what),
      fmt::format("  {}in {}", rows > 0 ? count_of(rows, "row") + " " : "",
                  name_tables(found.tables.size(), found.tables.begin()->first))};
  if (!found.where.empty())
    lines.push_back("  rule: " + found.where);
  for (const audit_example& each : found.examples)
    lines.push_back(fmt::format(
        "  {} in {}", to_text(encode_values(each.key)),
        each.holders.empty() ? each.table : fmt::to_string(fmt::join(each.holders, ", "))));
  lines.push_back("  fix: " + found.fix);
  for (const std::string& statement : found.statements)
    lines.push_back("    " + statement + ";");
  std::string text;
  for (const std::string& line : lines)
    text += printable(line) + "\n";
  return text + "\n";
}

json spread_json(const row_spread& spread) {
  std::int64_t total = 0;
  std::map<std::string, std::int64_t> by_target;
  for (const auto& [place, rows] : spread.rows) {
    total += rows;
    by_target[place.first] += rows;
  }
  const auto by_rows = [](const auto& entry) { return entry.second; };
  const auto& [fullest, most] = *std::ranges::max_element(spread.rows, {}, by_rows);
  const double mean = static_cast<double>(total) / static_cast<double>(spread.rows.size());
  return {{"rule", spread.where},
          {"to", spread.pattern},
          {"tables", spread.rows.size()},
          {"rows", total},
          {"least", std::ranges::min_element(spread.rows, {}, by_rows)->second},
          {"most", most},
          {"fullest", fullest.second},
          {"skew", total == 0 ? 1.0 : static_cast<double>(most) / mean},
          {"targets", by_target}};
}

std::string spread_text(std::vector<json> spreads) {
  std::ranges::sort(spreads, {}, [](const json& each) {
    return std::pair{-each.at("rows").get<std::int64_t>(), each.at("to").get<std::string>()};
  });
  std::vector<std::vector<std::string>> lines{
      {"TO", "TABLES", "ROWS", "LEAST", "MOST", "SKEW", "FULLEST"}};
  for (const json& each : spreads)
    if (lines.size() <= spreads_in_text)
      lines.push_back({each.at("to"), to_text(each.at("tables")), to_text(each.at("rows")),
                       to_text(each.at("least")), to_text(each.at("most")),
                       fmt::format("{:.2f}", each.at("skew").get<double>()),
                       each.at("tables") == 1 ? "" : each.at("fullest").get<std::string>()});
  std::string text = tabulate(lines);
  if (spreads.size() > spreads_in_text)
    text += fmt::format("and {} more, which --json lists\n", spreads.size() - spreads_in_text);
  return text;
}

exit_status report(const invocation& call, const survey& opened, const stock& had,
                   const audit_report& done) {
  json findings = json::array();
  std::string text = stock_text(had);
  std::int64_t faults = 0;
  for (const audit_finding& found : std::views::values(done.findings)) {
    findings.push_back(finding_json(found));
    text += finding_text(found);
    faults += found.is_note ? 0 : 1;
  }
  std::vector<json> spreads;
  json tables = json::array();
  std::map<std::string, std::int64_t> by_target;
  for (const row_spread& spread : std::views::values(done.spreads)) {
    spreads.push_back(spread_json(spread));
    for (const auto& [place, rows] : spread.rows) {
      tables.push_back({{"target", place.first}, {"table", place.second}, {"rows", rows}});
      by_target[place.first] += rows;
    }
  }
  text += spread_text(spreads);
  for (const auto& [name, rows] : by_target)
    text += fmt::format("target {} gets {}\n", printable(name), count_of(rows, "row"));
  text += faults == 0 ? "nothing stands in the way\n" : count_of(faults, "finding") + "\n";
  print_result(call,
               {{"findings", findings},
                {"spread", spreads},
                {"tables", tables},
                {"inventory", stock_json(had)}},
               opened.job.problems, text);
  return faults == 0 ? exit_status::done : exit_status::rows_held;
}

} // namespace

exit_status audit_command(const invocation& call, const survey_options& options) {
  survey opened{call, options, {"the audit is not finished", "run it again"}};
  opened.check_designs();
  if (!opened.job.passed())
    return give_up(call, opened.job.problems);

  print_problems(opened.job.problems);
  stock had;
  audit_report done;
  opened.minder.attend([&] {
    had = take_stock(opened.targets);
    done = audit(opened.job.plan.value(), opened.targets, opened.minder.gauge);
  });
  return report(call, opened, had, done);
}

} // namespace penstock
