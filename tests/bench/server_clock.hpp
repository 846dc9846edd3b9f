#pragma once

#include "tests/rig/database.hpp"

#include <sys/types.h>

namespace penstock::test {

/// The CPU time of a PostgreSQL server on this machine.
class server_clock {
public:
  explicit server_clock(database& target);

  /// So far, of all its processes. Those that have ended count to within 20 ms in all.
  [[nodiscard]] double cpu_seconds() const;

private:
  pid_t postmaster_ = 0;
};

} // namespace penstock::test
