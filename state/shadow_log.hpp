#pragma once

#include "core/shadow_keys.hpp"

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

namespace rocksdb {
class DB; // NOLINT(readability-identifier-naming): the library's name.
} // namespace rocksdb

/// A node's shadow keys, in RocksDB: a record for each parcel that it has read. Past a size the
/// oldest are dropped. Whatever is dropped, damaged or on another machine is read from the stream.
namespace penstock {

class shadow_log {
public:
  static constexpr std::uint64_t usual_max_bytes = std::uint64_t{256} << 20U;

  /// Both throw `failure`.
  explicit shadow_log(const std::filesystem::path& run_folder,
                      std::uint64_t max_bytes = usual_max_bytes);
  ~shadow_log();

  /// Any thread may call this at any time.
  void record(const shadow_codec& codec, const partition_id& partition, const stretch& covered,
              std::span<const batch> batches);

  /// Since it was opened. Any thread may ask.
  [[nodiscard]] std::int64_t recorded_keys() const { return recorded_keys_; }

private:
  std::filesystem::path path_;
  std::atomic<std::int64_t> recorded_keys_ = 0;
  std::unique_ptr<rocksdb::DB> database_;
};

/// The logs of all nodes under a `state_dir` as they were when it was made. The nodes may run on.
class shadow_reader {
public:
  using visitor = std::function<void(const std::vector<changed_key>& keys, position reached)>;

  explicit shadow_reader(const std::filesystem::path& state_dir);
  ~shadow_reader();

  /// Visits the start of the stretch, as far as the logs have it unbroken. Returns how far that is.
  [[nodiscard]] position follow(const shadow_codec& codec, const partition_id& partition,
                                const stretch& wanted, const visitor& visit) const;

private:
  std::vector<std::unique_ptr<rocksdb::DB>> logs_;
};

} // namespace penstock
