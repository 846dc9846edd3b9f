#include "state/node_identity.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <climits>
#include <fstream>

namespace penstock {

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string node_id_of(const std::filesystem::path& run_folder) {
  std::string drawn;
  if (!std::getline(std::ifstream{run_folder / "node"}, drawn))
    return "";
  const std::string place = fmt::format("{} {} {}", drawn, host_name(),
                                        std::filesystem::weakly_canonical(run_folder).string());
  return fmt::format("{:016x}", XXH3_64bits(place.data(), place.size()));
}

std::optional<bool> is_running_here(const std::filesystem::path& state_dir,
                                    const std::string& node) {
  std::error_code closed_to_this_user;
  for (const auto& entry : std::filesystem::directory_iterator{state_dir, closed_to_this_user}) {
    if (node_id_of(entry.path()) != node)
      continue;
    const int folder = open(entry.path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool is_locked = flock(folder, LOCK_SH | LOCK_NB) != 0;
    close(folder);
    return is_locked;
  }
  return std::nullopt;
}

} // namespace penstock
