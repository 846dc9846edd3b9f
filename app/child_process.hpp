#pragma once

#include "migration/pace.hpp"

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace penstock {

/// Another program, started with no shell. It outlives this object unless it is killed.
class child_process {
public:
  struct launch {
    std::vector<std::string> arguments;
    std::filesystem::path folder;
    /// Beside those of this process.
    std::map<std::string, std::string> variables;
    /// Its output is appended here. Empty for this process's standard error.
    std::filesystem::path log;
    /// If any, its descriptors from zero on, in the place of those.
    std::vector<int> streams;
  };

  /// In a session of its own, so that no Ctrl-C reaches it. Throws `failure`.
  explicit child_process(launch wanted);

  [[nodiscard]] pid_t id() const { return id_; }
  /// Nothing while it runs. 128 and the signal's number, if one ended it.
  [[nodiscard]] std::optional<int> status();
  /// Its status. It is killed if this throws `interrupted`.
  [[nodiscard]] int await(const pace& time);
  /// With the processes that it has started.
  void kill();

private:
  pid_t id_ = 0;
  std::optional<int> status_;
};

} // namespace penstock
