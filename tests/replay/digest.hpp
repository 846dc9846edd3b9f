#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace penstock::test {

/// How pt-query-digest's classes and the SQL ids divide the same statements.
struct digest_comparison {
  /// `type` is genlog or slowlog. It adds to what earlier logs have given.
  void read(const std::filesystem::path& log, const std::string& type);

  struct result {
    std::size_t classes = 0;
    std::size_t ids = 0;
    /// Classes that are exactly one id.
    std::size_t agreeing = 0;
    /// By cause: how many classes or ids differ, and how many statements only one side has read.
    std::map<std::string, std::size_t> explained;
    std::vector<std::string> unexplained;
  };

  /// It prints the result too.
  [[nodiscard]] result compare() const;

  /// Each statement that it has read, and its fingerprint.
  std::vector<std::pair<std::string, std::string>> theirs;
  /// By text: how many more times Penstock has read it.
  std::map<std::string, std::int64_t> surplus;
};

} // namespace penstock::test
