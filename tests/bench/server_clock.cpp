#include "tests/bench/server_clock.hpp"

#include "core/text.hpp"

#include <unistd.h>

#include <ctime>
#include <fstream>
#include <sstream>

namespace penstock::test {
namespace {

struct family {
  pid_t parent = 0;
  /// Of the children that it has waited for.
  long ended_ticks = 0;
};

/// Zeros if the process is gone.
family family_of(pid_t id) {
  std::string line;
  std::getline(std::ifstream{"/proc/" + std::to_string(id) + "/stat"}, line);
  std::istringstream fields{line.substr(line.rfind(')') + 1)};
  family found;
  std::string skipped;
  fields >> skipped >> found.parent;
  for (int field = 5; field < 16; ++field) // As proc(5) numbers them.
    fields >> skipped;
  long user = 0;
  long system = 0;
  fields >> user >> system;
  found.ended_ticks = user + system;
  return found;
}

double own_seconds(pid_t id) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(id, &clock) != 0 || clock_gettime(clock, &used) != 0)
    return 0;
  return static_cast<double>(used.tv_sec) + (static_cast<double>(used.tv_nsec) / 1e9);
}

} // namespace

server_clock::server_clock(database& target)
    : postmaster_{family_of(std::stoi(target.run("SELECT pg_backend_pid()").at(0))).parent} {
  if (postmaster_ == 0 ||
      read_file("/proc/" + std::to_string(postmaster_) + "/comm") != "postgres\n")
    throw std::runtime_error{"PostgreSQL's CPU time cannot be read: it must run on this machine"};
}

double server_clock::cpu_seconds() const {
  for (;;) {
    const long ended_ticks = family_of(postmaster_).ended_ticks;
    double seconds = own_seconds(postmaster_);
    for (const auto& entry : std::filesystem::directory_iterator{"/proc"}) {
      const auto id = parse_number<pid_t>(entry.path().filename().string());
      if (id && family_of(*id).parent == postmaster_)
        seconds += own_seconds(*id);
    }
    if (family_of(postmaster_).ended_ticks ==
        ended_ticks) // Or one that ended may have been missed.
      return seconds +
             (static_cast<double>(ended_ticks) / static_cast<double>(sysconf(_SC_CLK_TCK)));
  }
}

} // namespace penstock::test
