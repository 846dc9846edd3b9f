#pragma once

#include "core/filter.hpp"

namespace penstock {

/// As a `script_compiler`. The script runs once for each row, which it sees as `row`. It can reach
/// nothing outside, and has limited steps and memory.
[[nodiscard]] std::function<filter::action()> compile_lua(const std::string& source);

} // namespace penstock
