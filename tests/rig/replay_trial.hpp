#pragma once

#include "tests/rig/database.hpp"
#include "tests/rig/process.hpp"

#include <nlohmann/json_fwd.hpp>

namespace penstock::test {

/// Whether this machine has both servers that a replay's tests need.
[[nodiscard]] bool has_replay_servers();

/// A job with a source `old` and a target `new`, each a database of its own.
class replay_trial {
public:
  explicit replay_trial(const std::string& old_engine = "mysql",
                        const std::string& new_engine = "mariadb");

  void on_both(const std::string& sql);
  /// Adds a statement to the general log that `parse` reads. The session begins in the old
  /// database.
  void log(const std::string& sql, int session = 1, int at_ms = 0);
  /// Makes the capture, and starts another log.
  void parse();

  /// Each takes the words after the job file.
  [[nodiscard]] lines words_for(const std::string& command, const lines& rest);
  ending command(const std::string& name, const lines& rest = {});
  /// `replay run`, on both sides and flat out. It must exit with 0.
  void play(const lines& options = {});
  /// `replay report --json`, with the statements by their templates under `by_text`.
  [[nodiscard]] nlohmann::json report(const lines& options = {});

  database old_side;
  database new_side;
  scratch_folder folder;
  std::string capture = folder.path() / "q.csv";
  /// For the end of the job file, below the rule.
  std::string settings;

private:
  std::string log_;
};

} // namespace penstock::test
