#pragma once

#include "state/folders.hpp"

#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

namespace penstock {

/// A RocksDB in a locked folder, tuned for many small writes and rare scans in little memory.
/// Any call may throw `failure`.
class key_value_store {
public:
  /// Is given a key without the prefix, and its value. Both views end with the call.
  using visitor = std::function<void(std::string_view key, std::string_view stored)>;

  /// One that is damaged is replaced by an empty one. One of a newer format is refused untouched.
  explicit key_value_store(const std::filesystem::path& state_dir);

  [[nodiscard]] const run_folder& folder() const { return folder_; }
  /// Why the store was replaced. Empty if it was not.
  [[nodiscard]] const std::string& damage() const { return damage_; }

  /// All or nothing. It outlives the process, but maybe not a power cut.
  void write(rocksdb::WriteBatch& updates);
  /// In the order of the keys' bytes.
  void scan(std::string_view prefix, const visitor& visit) const;

  void check(const rocksdb::Status& status) const;

private:
  [[nodiscard]] rocksdb::Status open();
  [[nodiscard]] rocksdb::Status check_format() const;

  run_folder folder_;
  std::string damage_;
  std::unique_ptr<rocksdb::DB> database_;
};

} // namespace penstock
