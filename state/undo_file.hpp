#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace penstock {

/// A script that removes rows and then puts old ones back, in that order, so that their unique
/// values stay out of each other's way. It grows durably. Any call may throw `failure`.
class undo_file {
public:
  /// Nothing is created until something is added.
  undo_file(std::filesystem::path file, std::string opening, std::string closing);

  void add(std::string_view removals, std::string_view insertions);
  /// Until this, the insertions are in a file beside it, and the script commits nothing.
  /// Returns false if nothing was added.
  bool finish();

  [[nodiscard]] const std::filesystem::path& path() const { return file_; }

private:
  std::filesystem::path file_;
  std::filesystem::path rest_;
  std::string opening_;
  std::string closing_;
  bool has_begun_ = false;
};

} // namespace penstock
