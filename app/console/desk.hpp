#pragma once

#include "app/console/errand.hpp"
#include "app/console/job_editor.hpp"
#include "app/console/lookout.hpp"

#include <atomic>
#include <map>

namespace penstock {

/// The console's JSON API, with no HTTP in it. Threads share it.
class desk {
public:
  /// Takes a request's body, or its query. Throws `failure`, or a JSON error for a bad request.
  using action = std::function<json(const json&)>;
  /// By method and path, as `GET /api/status`.
  using routes = std::map<std::string, action>;

  /// `job` has its text. `node` is null unless this process runs it.
  desk(const invocation& job, const std::shared_ptr<node_panel>& node);

  [[nodiscard]] const routes& actions() const { return actions_; }
  [[nodiscard]] lookout& watcher() { return watcher_; }

  /// Ends the commands that requests are waiting for.
  void close();

private:
  void add_reports();
  void add_controls();
  void add_comparison();
  void add_editor();

  /// The job as it runs, or else as the file has it now.
  [[nodiscard]] invocation current() const;
  [[nodiscard]] json run(const invocation& on, const std::vector<std::string>& words,
                         const std::vector<std::string>& options = {});
  [[nodiscard]] json turn_valve(const std::function<void(intake_valve::setting&)>& turn);
  [[nodiscard]] json read_comparison();

  invocation job_;
  std::shared_ptr<node_panel> node_;
  lookout watcher_;
  job_editor editor_;
  routes actions_;
  std::atomic<int> errands_ = 0;
  std::atomic<bool> is_closing_ = false;

  std::mutex comparing_;
  /// Null unless one runs.
  std::unique_ptr<errand> comparison_;
  json last_comparison_;
};

} // namespace penstock
