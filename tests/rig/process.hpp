#pragma once

#include "tests/support/surroundings.hpp"

#include <sys/types.h>

#include <string>
#include <vector>

namespace penstock::test {

struct ending {
  /// The exit status, or 128 and the signal.
  int status = 0;
  std::string out;
  std::string err;
  double cpu_seconds = 0;
};

/// The program, running: this build's, or the one that PENSTOCK_PROGRAM names. It is killed at
/// the end of the scope.
class process {
public:
  /// `variables` are added to the environment, each as `NAME=value`.
  explicit process(std::vector<std::string> arguments, std::vector<std::string> variables = {},
                   const std::optional<std::string>& other_program = {});
  process(const process&) = delete;
  process& operator=(const process&) = delete;
  ~process();

  void signal(int number) const;
  /// Standard error so far.
  [[nodiscard]] std::string log() const;
  /// Waits until the log has this text.
  [[nodiscard]] bool logs(const std::string& text) const;
  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] bool has_ended() const;
  /// So far. Zero once it has ended.
  [[nodiscard]] std::int64_t peak_resident_kb() const;
  /// So far, on all of its threads.
  [[nodiscard]] double cpu_seconds() const;
  /// For as long as it takes.
  ending wait();
  /// Kills it if it does not end by itself.
  ending finish();

private:
  scratch_folder folder_;
  pid_t id_ = 0;
};

} // namespace penstock::test
