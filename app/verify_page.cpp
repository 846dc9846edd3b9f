#include "app/verify_display.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

constexpr std::size_t findings_on_a_page = 1000;

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<style>
body { font: 15px/1.5 system-ui, sans-serif; margin: 2em auto; max-width: 70em; padding: 0 1em }
table { border-collapse: collapse }
th, td { border-bottom: 1px solid #ccc; padding: .2em 1em .2em 0; text-align: left }
th { font-size: 80%; color: #555 }
td, li { white-space: pre-wrap; overflow-wrap: break-word }
p[class] { border-left: .5em solid; font-size: 130%; padding: .5em 1em }
.equal { color: #14532d; background: #dcfce7 }
.different { color: #7f1d1d; background: #fee2e2 }
.inconclusive { color: #713f12; background: #fef9c3 }
</style>
)";

constexpr const char* meaning =
    "Each row that counts as equal was the same on both sides at some moment of this comparison. "
    "The servers were not compared at one instant, and later changes are not covered. Neither are "
    "indexes, constraints, triggers, views, or tables that no rule names.";

std::string element(std::string_view tag, const std::string& text) {
  return fmt::format("<{0}>{1}</{0}>", tag,
                     absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}}));
}

std::string section(const std::string& title, const text_table& rows) {
  if (rows.size() == 1)
    return {};
  std::string html = element("h2", title) + "\n<table>\n";
  for (const auto& cells : rows) {
    html += "<tr>";
    for (const std::string& cell : cells)
      html += element(&cells == rows.data() ? "th" : "td", printable(cell));
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string section(const std::string& title, const std::vector<std::string>& lines) {
  std::string items;
  for (const std::string& line : lines)
    items += element("li", line) + "\n";
  return lines.empty() ? "" : element("h2", title) + "\n<ul>\n" + items + "</ul>\n";
}

text_table table_of_servers(const json& result) {
  text_table rows{{"ROLE", "NAME", "AT"}};
  for (const std::string role : {"source", "target"})
    for (const auto& [name, place] : result.at(role + "s").items())
      rows.push_back({role, name, place});
  return rows;
}

} // namespace

std::string comparison_html(const json& result, std::span<const diagnostic> problems) {
  const std::string title = "Comparison of " + result.at("job").get<std::string>();
  std::vector<std::string> troubles;
  for (const diagnostic& problem : problems)
    troubles.push_back(to_string(problem));
  for (const json& entry : result.at("drift"))
    troubles.push_back(printable(drift_line(entry)));
  return head + element("title", title) + element("h1", title) +
         fmt::format("\n<p class=\"{}\">{}</p>\n", result.at("verdict").get<std::string>(),
                     element("b", verdict_line(result))) +
         element("p", fmt::format("Finished at {} by Penstock {}.",
                                  result.at("finished_at").get<std::string>(), PENSTOCK_VERSION)) +
         section("Problems", troubles) + section("Servers", table_of_servers(result)) +
         section("Tables", table_of_tables(result)) +
         section("Not compared", allowance_lines(result)) +
         section("Differences", table_of_findings(result, findings_on_a_page)) +
         element("h2", "What this shows") + element("p", meaning) + "\n</html>\n";
}

} // namespace penstock
