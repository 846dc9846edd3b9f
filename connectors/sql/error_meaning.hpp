#pragma once

#include <cstdint>

namespace penstock {

/// What an error means for the work in hand.
enum class error_meaning : std::uint8_t {
  lost,     ///< The server is gone, or no longer takes writes.
  busy,     ///< A deadlock or a lock wait.
  conflict, ///< Another row has a unique value.
  rejected, ///< Something else is wrong with a row.
  denied,   ///< The login, or a right.
  fatal     ///< Anything not known to be one of those. Guessing could hold or skip good rows.
};

} // namespace penstock
