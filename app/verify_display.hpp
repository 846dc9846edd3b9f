#pragma once

#include "app/comparisons.hpp"
#include "app/report.hpp"

#include <string>

/// A comparison's result. The text and the page are both made from the JSON, so all three agree.
namespace penstock {

[[nodiscard]] json finding_json(const std::string& target, const finding& found);
[[nodiscard]] json drift_json(const drift& found);
[[nodiscard]] std::string drift_line(const json& entry);
[[nodiscard]] json comparison_json(const comparisons& done);

using text_table = std::vector<std::vector<std::string>>;

[[nodiscard]] std::string verdict_line(const json& result);
/// Each has its headings first.
[[nodiscard]] text_table table_of_tables(const json& result);
[[nodiscard]] text_table table_of_findings(const json& result, std::size_t most);
[[nodiscard]] std::vector<std::string> allowance_lines(const json& result);

[[nodiscard]] std::string comparison_text(const json& result);
/// One page that needs no other file.
[[nodiscard]] std::string comparison_html(const json& result, std::span<const diagnostic> problems);

} // namespace penstock
