#include "replay/log_lines.hpp"

#include "core/text.hpp"
#include "replay/letters.hpp"

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr letters blanks{" \t\r"};
constexpr letters spaces{" "};
constexpr letters clock_letters{"0123456789:"};

// The most frequent come first, and none comes after one that starts it.
constexpr auto commands = std::to_array<std::string_view>({"Query",
                                                           "Execute",
                                                           "Prepare",
                                                           "Close stmt",
                                                           "Reset stmt",
                                                           "Connect Out",
                                                           "Connect",
                                                           "Quit",
                                                           "Init DB",
                                                           "Change user",
                                                           "Field List",
                                                           "Long Data",
                                                           "Fetch",
                                                           "Ping",
                                                           "Statistics",
                                                           "Processlist",
                                                           "Set option",
                                                           "Reset Connection",
                                                           "Reset connection",
                                                           "Binlog Dump GTID",
                                                           "Binlog Dump",
                                                           "Register Slave",
                                                           "Register Replica",
                                                           "Refresh",
                                                           "Shutdown",
                                                           "Kill",
                                                           "Debug",
                                                           "Create DB",
                                                           "Drop DB",
                                                           "Table Dump",
                                                           "Bulk_execute",
                                                           "Clone",
                                                           "Sleep",
                                                           "Daemon",
                                                           "Error"});

std::string_view after_blanks(std::string_view text) {
  return text.substr(blanks.past(text));
}

std::string_view before_blank(std::string_view text) {
  return {text.begin(), std::ranges::find_if(text, [](char each) { return blanks.has(each); })};
}

/// Takes the text up to the first letter that is not one of these.
std::string_view take(std::string_view& text, const letters& wanted) {
  const std::string_view taken = text.substr(0, wanted.past(text));
  text.remove_prefix(taken.size());
  return taken;
}

/// Empty if the line starts with none.
std::string_view leading_time(std::string_view line) {
  std::string_view rest = line;
  const std::size_t first = take(rest, digits).size();
  if (first == 4 && line.size() > 20 && line[10] == 'T')
    return before_blank(line);
  if (first != 6 || take(rest, spaces).empty() || take(rest, clock_letters).size() < 7)
    return {};
  return line.substr(0, line.size() - rest.size());
}

} // namespace

std::string_view trimmed(std::string_view text) {
  text = after_blanks(text);
  while (!text.empty() && blanks.has(text.back()))
    text.remove_suffix(1);
  return text;
}

bool is_log_banner(std::string_view line) {
  return (line.ends_with(" started with:") && line.find(", Version: ") != std::string_view::npos) ||
         line.starts_with("Tcp port: ") || line.starts_with("TCP Port: ") ||
         (line.starts_with("Time") && line.ends_with("Argument") &&
          line.find("Id Command") != std::string_view::npos);
}

std::optional<general_heading> read_general_heading(std::string_view line) {
  general_heading heading{.time = leading_time(line)};
  std::string_view rest = line.substr(heading.time.size());
  const std::string_view gap = take(rest, blanks);
  if (gap.empty())
    return std::nullopt;
  heading.lacks_tabs = gap.find('\t') == std::string_view::npos;
  const auto thread = parse_number<std::uint64_t>(take(rest, digits));
  if (!thread || take(rest, spaces).size() != 1)
    return std::nullopt;
  for (const std::string_view command : commands) {
    if (!rest.starts_with(command))
      continue;
    rest.remove_prefix(command.size());
    if (!rest.empty() && rest.front() != '\t' && rest.front() != ' ')
      return std::nullopt;
    heading.thread = *thread;
    heading.command = command;
    // Old servers pad the command with spaces.
    heading.argument = rest.starts_with('\t') ? rest.substr(1) : after_blanks(rest);
    return heading;
  }
  return std::nullopt;
}

std::string_view database_of_login(std::string_view argument) {
  const std::size_t on = argument.find(" on ");
  if (on == std::string_view::npos)
    return {};
  argument.remove_prefix(on + 3);
  return trimmed(argument.substr(0, argument.rfind(" using ")));
}

bool is_slow_heading(std::string_view line) {
  return line.starts_with("# Time: ") || line.starts_with("# User@Host: ") ||
         line.starts_with("# User: ") || line.starts_with("# Query_time: ") ||
         line.starts_with("# Thread_id: ");
}

std::optional<std::string_view> slow_field(std::string_view line, std::string_view label) {
  const std::size_t found = line.find(label);
  if (found == std::string_view::npos)
    return std::nullopt;
  line = after_blanks(line.substr(found + label.size()));
  line = before_blank(line);
  return line.ends_with(':') ? "" : line; // That is the next label.
}

} // namespace penstock
