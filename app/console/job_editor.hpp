#pragma once

#include "app/commands.hpp"
#include "app/report.hpp"

#include <functional>
#include <mutex>

namespace penstock {

/// The editor's side of a job file. It keeps no draft: each request has the whole `form`, and the
/// `revision` of the file that it was made from. Calls throw `failure`.
class job_editor {
public:
  /// Runs a command on a text of the job.
  using runner = std::function<json(const invocation&, const std::vector<std::string>& words,
                                    const std::vector<std::string>& options)>;

  /// While the job runs, no file is saved that its next start would refuse.
  job_editor(std::filesystem::path file, bool is_running, runner run)
      : file_{std::move(file)}, is_running_{is_running}, run_{std::move(run)} {}

  [[nodiscard]] json load() const;

  /// What the draft's servers have, even if it is far from a job.
  [[nodiscard]] json discover(const json& request) const;

  /// Runs a command on the draft. Each problem gains the `part` of the form that it is about.
  [[nodiscard]] json try_out(const json& request, const std::vector<std::string>& words,
                             const std::vector<std::string>& options = {}) const;

  /// The result has `saved`. The last text is kept beside the file.
  [[nodiscard]] json save(const json& request);

  /// Empty if there is no file yet.
  [[nodiscard]] std::string text() const;

private:
  [[nodiscard]] std::string draft(const json& request) const;

  std::filesystem::path file_;
  bool is_running_;
  runner run_;
  std::mutex saving_;
};

} // namespace penstock
