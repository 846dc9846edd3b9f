#pragma once

#include "config/job.hpp"

#include <functional>

namespace penstock {

/// Gives the value of a `${VAR}`, if it has one.
using environment = std::function<std::optional<std::string>(const std::string& name)>;

/// Makes a filter's `start` of a script. Throws `failure`, whose `what` continues "the script ...".
using script_compiler = std::function<std::function<filter::action()>(const std::string& source)>;

/// Reports every problem that it can find. Returns nothing if one of them is an error.
/// `text` stands in for what the file has.
[[nodiscard]] std::optional<job> read_job_file(const std::filesystem::path& file,
                                               const environment& variables,
                                               std::vector<diagnostic>& problems,
                                               const script_compiler& compile = {},
                                               const std::optional<std::string>& text = {});

/// Reads a job file or a password file. Throws `failure`, which has no `where`.
[[nodiscard]] std::string read_small_file(const std::filesystem::path& file);

/// Whether it can name a job, and so a Kafka group and a folder.
[[nodiscard]] bool is_plain_name(std::string_view name);
constexpr const char* plain_name_advice =
    "use up to 64 ASCII letters, digits, dots, underscores and hyphens";

} // namespace penstock
