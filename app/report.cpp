#include "app/report.hpp"

#include "app/log.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace penstock {

std::string to_text(const json& given) {
  return given.dump(-1, ' ', false, json::error_handler_t::replace);
}

void print_problems(std::span<const diagnostic> problems) {
  for (const diagnostic& problem : problems)
    log_problem(problem);
}

json problems_json(std::span<const diagnostic> problems) {
  json listed = json::array();
  for (const diagnostic& problem : problems)
    listed.push_back({{"severity", problem.level == severity::error ? "error" : "warning"},
                      {"where", problem.where},
                      {"what", problem.what},
                      {"effect", problem.effect},
                      {"fix", problem.fix}});
  return listed;
}

void print_result(const invocation& call, json result, std::span<const diagnostic> problems,
                  const std::string& text) {
  result["problems"] = problems_json(problems);
  fmt::print("{}", call.json ? to_text(result) + "\n" : text);
}

exit_status give_up(const invocation& call, std::span<const diagnostic> problems,
                    exit_status status) {
  print_problems(problems);
  print_result(call, json::object(), problems, "");
  return status;
}

std::string tabulate(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.at(0).size());
  for (const auto& cells : rows)
    for (std::size_t index = 0; index < cells.size(); ++index)
      widths.at(index) = std::max(widths.at(index), cells[index].size());

  std::string text;
  for (const auto& cells : rows) {
    std::string line;
    for (std::size_t index = 0; index < cells.size(); ++index)
      line += fmt::format("{:<{}}  ", printable(cells[index]), widths[index]);
    text.append(without_trailing(' ', line)).append("\n");
  }
  return text;
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// A block of Oracle's has its own semicolon, and its client runs it at the slash.
std::string terminated(const std::string& statement) {
  return statement + (statement.ends_with(';') ? "\n/\n" : ";\n");
}

} // namespace penstock
