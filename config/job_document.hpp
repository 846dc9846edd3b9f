#pragma once

#include "config/job_file.hpp"

#include <toml++/toml.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace penstock {

/// A parsed job file, what its values are relative to, and the problems found in it so far.
class job_document {
public:
  /// Throws `failure` unless the file can be read and is TOML. `text` stands in for what it has.
  job_document(const std::filesystem::path& file, environment variables,
               const std::optional<std::string>& text = {});

  [[nodiscard]] const toml::table& root() const { return root_; }
  [[nodiscard]] const environment& variables() const { return variables_; }
  /// Absolute. Relative paths start here.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// `file:line:column`.
  [[nodiscard]] std::string location(toml::source_position at) const;

  void report(toml::source_position at, std::string what, std::string fix);
  /// In the order of the file.
  [[nodiscard]] std::vector<diagnostic> problems() const;

private:
  std::string name_;
  environment variables_;
  std::filesystem::path folder_;
  toml::table root_;
  std::multimap<toml::source_position, diagnostic> problems_;
};

} // namespace penstock
