#pragma once

#include "state/folders.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace rocksdb {
class DB;         // NOLINT(readability-identifier-naming): the library's name.
class WriteBatch; // NOLINT(readability-identifier-naming)
} // namespace rocksdb

namespace penstock {

/// Finds the values that occur more than once among more than memory holds, by sorting their
/// hashes on disk. It leaves nothing there. Calls throw `failure`.
class collision_log {
public:
  /// Is given how often a value occurs in its scope, and the notes of its first few entries.
  using visitor = std::function<void(std::uint32_t scope, std::int64_t count,
                                     std::span<const std::string> notes)>;

  explicit collision_log(const std::filesystem::path& state_dir);
  ~collision_log();

  /// Entries of a value that have the same `holder` count as one.
  void add(std::uint32_t scope, std::string_view bytes, std::uint64_t holder,
           std::string_view note);
  void visit(const visitor& found);

private:
  void flush();

  run_folder folder_;
  std::unique_ptr<rocksdb::DB> store_;
  std::unique_ptr<rocksdb::WriteBatch> pending_;
};

} // namespace penstock
