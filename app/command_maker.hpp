#pragma once

#include "app/commands.hpp"
#include "config/duration.hpp"

#include <CLI/CLI.hpp>

#include <functional>

namespace penstock {

/// Adds commands with the options that all have, and learns which one the command line chose.
struct command_maker {
  using action = std::function<exit_status()>;

  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& purpose,
                const action& command) {
    CLI::App& added = add_without_job(parent, name, purpose, command);
    added.add_option("job", call.job_file, "The job file")->required()->type_name("FILE");
    added.add_flag("--stdin", reads_stdin, "Take the job file's text from standard input");
    return added;
  }

  CLI::App& add_without_job(CLI::App& parent, const std::string& name, const std::string& purpose,
                            const action& command) {
    CLI::App& added = *parent.add_subcommand(name, purpose);
    added.add_flag("--json", call.json, "Print the result as one JSON object");
    added.add_flag("--verbose", verbose, "Log more");
    added.add_option("--log-format", log_style, "Of standard error")
        ->check(CLI::IsMember({"text", "json"}));
    added.callback([this, command] { chosen = command; });
    return added;
  }

  action chosen;
  invocation call;
  bool verbose = false;
  std::string log_style;
  bool reads_stdin = false;
};

/// An unset shell variable must not choose everything.
inline const CLI::Validator not_empty{
    [](const std::string& text) { return text.empty() ? "is empty" : ""; }, ""};

inline void add_duration(CLI::App& command, const std::string& name, const std::string& purpose,
                         const std::function<void(std::chrono::milliseconds)>& use) {
  const auto read = [=](const std::string& text) {
    const auto length = parse_duration(text);
    if (!length)
      throw CLI::ValidationError{name, "give a time with its unit, like 90s or 2h"};
    use(*length);
  };
  command.add_option_function<std::string>(name, read, purpose)->type_name("TIME");
}

} // namespace penstock
