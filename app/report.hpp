#pragma once

#include "app/commands.hpp"
#include "core/diagnostic.hpp"

#include <nlohmann/json_fwd.hpp>

#include <span>
#include <string>
#include <vector>

/// Results go to standard output, as text or as one JSON object. Problems go to standard error, and
/// into that object too.
namespace penstock {

using json = nlohmann::ordered_json;

[[nodiscard]] std::string to_text(const json& given);
void print_problems(std::span<const diagnostic> problems);
[[nodiscard]] json problems_json(std::span<const diagnostic> problems);

/// Prints `result` with the problems added, or else `text`.
void print_result(const invocation& call, json result, std::span<const diagnostic> problems,
                  const std::string& text);
/// For a command that has nothing to report but its problems.
[[nodiscard]] exit_status give_up(const invocation& call, std::span<const diagnostic> problems,
                                  exit_status status = exit_status::refused);

/// Lines up the cells. The first row has the headings.
[[nodiscard]] std::string tabulate(const std::vector<std::vector<std::string>>& rows);
/// "1 row", "2 rows".
[[nodiscard]] std::string count_of(std::int64_t count, std::string_view noun);

/// As a line of a script.
[[nodiscard]] std::string terminated(const std::string& statement);

} // namespace penstock
