#pragma once

#include "config/job.hpp"

#include <functional>

namespace penstock {

/// Gives the value of a `${VAR}`, if it has one.
using environment = std::function<std::optional<std::string>(const std::string& name)>;

/// Makes a filter's `start` of a script. Throws `failure`, whose `what` continues "the script ...".
using script_compiler = std::function<std::function<filter::action()>(const std::string& source)>;

/// Reports every problem that it can find. Returns nothing if one of them is an error.
[[nodiscard]] std::optional<job> read_job_file(const std::filesystem::path& file,
                                               const environment& variables,
                                               std::vector<diagnostic>& problems,
                                               const script_compiler& compile = {});

} // namespace penstock
