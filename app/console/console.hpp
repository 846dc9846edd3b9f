#pragma once

#include "app/commands.hpp"
#include "config/job.hpp"

#include <memory>

namespace penstock {

class node_panel;

/// Serves the page, the API, the metrics and the health checks, on threads of its own.
class console {
public:
  /// `job` has its text. `node` is null unless this process runs it. Throws `failure`.
  console(const invocation& job, const http_config& settings,
          const std::filesystem::path& state_dir, const std::shared_ptr<node_panel>& node);
  console(const console&) = delete;
  console& operator=(const console&) = delete;
  ~console();

private:
  class server;
  std::shared_ptr<server> server_;
};

/// The job's settings, at the address of --http if there is one. Nothing for "off", and if neither
/// has an address. Throws `failure`.
[[nodiscard]] std::optional<http_config> choose_http(const std::optional<http_config>& of_job,
                                                     const std::string& option);

} // namespace penstock
