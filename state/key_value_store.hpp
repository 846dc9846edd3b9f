#pragma once

#include "core/row_key.hpp"
#include "core/text.hpp"
#include "state/folders.hpp"

#include <fmt/format.h>
#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

namespace penstock {

/// Keys and values are tuples in the encoding of `row_key`, so no name can run into the next.
template <class... Parts>
[[nodiscard]] std::string tuple_of(const Parts&... parts) {
  return row_key{std::vector{value{fmt::to_string(parts)}...}}.bytes();
}

template <class Number>
[[nodiscard]] Number number_in(value part) {
  return parse_number<Number>(part.bytes()).value();
}

/// For a store that takes about 10 MB, however much it holds.
[[nodiscard]] rocksdb::Options frugal_options();
/// As against a disk that is full, read-only or closed to this user, which a new store won't cure.
[[nodiscard]] bool is_damage(const rocksdb::Status& status);
/// Throws `failure` unless all is well.
void check_store(const std::filesystem::path& folder, const rocksdb::Status& status);

/// A RocksDB in a locked folder. Any call may throw `failure`.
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
