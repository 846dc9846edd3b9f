#pragma once

#include "core/diagnostic.hpp"

#include <cstdint>

namespace penstock {

/// What a command says on standard error.

enum class log_format : std::uint8_t { text, json };

void start_log(bool verbose, log_format format);

/// Whether a person reads it as it comes.
[[nodiscard]] bool logs_to_terminal();

/// In colour on a terminal, unless NO_COLOR is set.
void log_problem(const diagnostic& problem);

/// Only a JSON log has such lines. `expected` is zero if it is not known.
void log_progress(std::int64_t done, std::int64_t expected, std::int64_t mismatches);

} // namespace penstock
