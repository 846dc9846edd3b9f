#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// The folders and plain files under `state_dir`. Everything here throws `failure`.
namespace penstock {

/// Creates the folder for its owner alone, since row keys and messages are the user's data. One
/// that exists keeps the permissions that it was given.
void create_private_folder(const std::filesystem::path& folder);

/// The first `run-N` that is not in use, locked until this is destroyed or the process dies.
/// A node that takes over from a frozen one may share its `state_dir`.
class run_folder {
public:
  explicit run_folder(const std::filesystem::path& state_dir);
  run_folder(const run_folder&) = delete;
  run_folder& operator=(const run_folder&) = delete;
  ~run_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// As `node_id_of`. The first call gives the folder its `node` file.
  [[nodiscard]] std::string node_id() const;
  /// Removes all that is in it, except what gives it its id.
  void empty() const;

  /// After a crash, `file` is whole or as it was. It must be on this folder's file system.
  void write_durably(const std::filesystem::path& file, std::string_view contents) const;

private:
  std::filesystem::path path_;
  int lock_ = -1;
};

} // namespace penstock
