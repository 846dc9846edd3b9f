#pragma once

#include "tests/rig/database.hpp"
#include "tests/rig/messages.hpp"
#include "tests/rig/process.hpp"

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>

namespace penstock::test {

/// A job as a user sets it up: a job file, three files for partitions, and a target of its own.
/// The members are the job file's parts; each command writes it anew from them.
class trial {
public:
  trial(const std::string& engine, const lines& definitions);

  void send(int partition, const std::string& message);

  /// A new file each time, since an earlier command may still be reading the last.
  [[nodiscard]] std::filesystem::path write_job_file();
  /// `command` and `options` are split at spaces.
  [[nodiscard]] std::unique_ptr<process> start(const std::string& command = "run",
                                               const std::string& options = "");
  ending command(const std::string& command, const std::string& options = "");
  ending run_to_end() { return command("run", "--until-end"); }

  /// What `status --json` prints.
  [[nodiscard]] nlohmann::json status();
  /// The whole table, ordered by its first column.
  [[nodiscard]] lines rows(const std::string& table);
  /// The sum over all partitions.
  [[nodiscard]] std::int64_t checkpointed() const;

  database target;
  scratch_folder folder;

  std::string settings;
  /// Empty for a job with no stream.
  std::string input = R"(files = ["p0", "p1", "p2"])";
  std::string format = "canal";
  std::string url = target.url();
  std::optional<int> lanes;
  std::string from = "shop.*";
  /// Follows the first rule's `from` and `to`.
  std::string rules;
  lines variables;
};

} // namespace penstock::test
