#pragma once

#include "tests/rig/trial.hpp"

#include <nlohmann/json.hpp>

#include <map>
#include <memory>
#include <string>

namespace penstock::test {

using nlohmann::json;
using header_map = std::map<std::string, std::string>;

struct reply {
  /// Zero if there was no answer.
  int status = 0;
  std::string body;
  header_map headers;
};

/// To a port of 127.0.0.1.
reply exchange(int port, const std::string& method, const std::string& path,
               const header_map& headers = {}, const std::string& body = "");

/// The program while it serves the console, on a port that it chose itself.
struct served {
  /// For a job file that has an `http_token`.
  static constexpr const char* job_token = "the-token-of-this-job";

  explicit served(std::unique_ptr<process> started);
  /// `command` is `run` or `console`.
  explicit served(trial& job, const std::string& command = "run")
      : served{job.start(command, "--http 127.0.0.1:0")} {}

  [[nodiscard]] std::string url() const;
  /// With no token.
  [[nodiscard]] reply fetch(const std::string& path) const;
  /// Below `/api/`, with the token. A request with a body is a POST.
  [[nodiscard]] reply send(const std::string& path, const json& body = {}) const;
  /// The same, for a request that must be answered with 200.
  json ask(const std::string& path, const json& body = {}) const; // NOLINT(modernize-use-nodiscard)
  /// Waits until `/metrics` has this line.
  [[nodiscard]] bool measures(const std::string& line) const;

  std::unique_ptr<process> program;
  int port = 0;
  std::string token;
};

} // namespace penstock::test
