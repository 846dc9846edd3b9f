#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

/// The shapes of single lines in MySQL's and MariaDB's logs. Each function takes a line without its
/// end.
namespace penstock {

/// One of the three lines with which a server starts a log.
[[nodiscard]] bool is_log_banner(std::string_view line);

/// The first line of an entry of a general log.
struct general_heading {
  /// Empty where MariaDB does not repeat it.
  std::string_view time;
  std::uint64_t thread = 0;
  std::string_view command;
  /// To the end of the line.
  std::string_view argument;
  /// An editor or a terminal has turned its tabs into spaces.
  bool lacks_tabs = false;
};

[[nodiscard]] std::optional<general_heading> read_general_heading(std::string_view line);
/// Of a Connect. Empty for none.
[[nodiscard]] std::string_view database_of_login(std::string_view argument);

/// Whether it is one of the comments with which an entry of a slow log can start.
[[nodiscard]] bool is_slow_heading(std::string_view line);
/// What follows the label in such a comment, up to a space. Nothing if the label is not there.
[[nodiscard]] std::optional<std::string_view> slow_field(std::string_view line,
                                                         std::string_view label);

[[nodiscard]] std::string_view trimmed(std::string_view text);

} // namespace penstock
