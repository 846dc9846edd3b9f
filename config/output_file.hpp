#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace penstock {

/// A private file that takes its name only once it is whole. Each call throws `failure`.
class output_file {
public:
  explicit output_file(const std::filesystem::path& path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file();

  void write(std::string_view bytes);
  /// It keeps the rights and the group of a file that it replaces.
  void finish();

private:
  [[noreturn]] void refuse() const;

  std::filesystem::path path_;
  std::filesystem::path real_;
  std::string draft_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Gives the file these contents whole or not at all.
void replace_file(const std::filesystem::path& file, std::string_view contents);

} // namespace penstock
