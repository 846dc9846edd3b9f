#pragma once

#include <string>
#include <vector>

namespace penstock {

/// A command and those below it, as the command line defines them.
struct command_sheet {
  struct option {
    /// With its dashes.
    std::string name;
    /// Empty for a flag.
    std::string argument;
    std::string purpose;
  };

  /// `held list`. Empty for the program itself.
  std::string path;
  std::string purpose;
  std::vector<option> options;
  /// Each after a space.
  std::string operands;
};

constexpr const char* exit_statuses =
    "0 done, or equal; 1 rows are held or differ, or SQL regresses; 2 bad usage, "
    "job file or preflight; 3 failed, or inconclusive.";

/// Every command has one.
[[nodiscard]] std::string example_of(const std::string& path);

/// Each takes the program first, and each command before those below it.
[[nodiscard]] std::string man_page(const std::vector<command_sheet>& commands);
/// `shell` is bash, zsh or fish.
[[nodiscard]] std::string completion_script(const std::vector<command_sheet>& commands,
                                            const std::string& shell);

} // namespace penstock
