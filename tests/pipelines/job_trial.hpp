#pragma once

#include "tests/rig/database.hpp"
#include "tests/rig/process.hpp"

#include <nlohmann/json.hpp>

namespace penstock::test {

using nlohmann::json;

/// A job whose file a test writes freely. It reads Canal messages from two files.
class job_trial {
public:
  job_trial();

  void send(const std::string& message, int partition = 0);

  /// `command` and `options` are split at spaces.
  [[nodiscard]] std::unique_ptr<process> start(const std::string& command,
                                               const std::string& options = "");
  ending command(const std::string& command, const std::string& options = "");
  /// Requires that the command ends with `status`, and returns its `--json`.
  json expect(int status, const std::string& command, const std::string& options = "");
  json run_to_end(int status = 0) { return expect(status, "run", "--until-end"); }

  /// What `verify` reports, sorted, each as `different orders {"id":"1"} cents`.
  [[nodiscard]] lines differences(const std::string& options = "");
  /// Sorted, each as `script {"id":"1"}`.
  [[nodiscard]] lines held();

  /// Also for its index or table. `differences` spells it as `NAME`.
  std::string name = unique_name();
  scratch_folder folder;
  /// The sections that name the sources and the targets.
  std::string endpoints;
  std::string rules;
  /// All that its commands have written to standard error.
  std::string log;
};

/// A table of database `shop` as Canal describes it. Its key is `id`.
struct canal_table {
  /// Rows are JSON objects. `old` is an update's.
  [[nodiscard]] std::string message(const std::string& type, const json& row,
                                    const json& old = {}) const;
  [[nodiscard]] std::string definition() const;

  std::string name;
  /// Each column with its MySQL type.
  std::vector<std::pair<std::string, std::string>> columns;
  std::string database = "shop";
};

} // namespace penstock::test
