#include "state/shadow_log.hpp"

#include "core/text.hpp"
#include "state/key_value_store.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {
namespace {

/// The number is the format's version.
constexpr const char* folder_name = "shadow-1";
constexpr std::uint64_t files_in_a_full_log = 64;

rocksdb::Options log_options(std::uint64_t max_bytes) {
  rocksdb::Options options = frugal_options();
  options.compaction_style = rocksdb::kCompactionStyleFIFO;
  options.compaction_options_fifo.max_table_files_size = max_bytes;
  options.write_buffer_size = max_bytes / files_in_a_full_log;
  options.ttl = 0;
  options.max_open_files = -1; // A reader keeps the files that the node drops meanwhile.
  options.max_file_opening_threads = 1;
  return options;
}

// Tuples, as the node's other store has them:
//   (routing, topic, number, offset, fingerprint)   (offset, fingerprint), then the keys
std::string key_of(const shadow_codec& codec, const partition_id& partition, position from) {
  return tuple_of(codec.routing(), partition.topic, partition.number, from.offset,
                  from.offset == 0 ? 0 : from.fingerprint);
}

std::pair<position, std::string_view> split_record(std::string_view stored) {
  const std::vector<value> parts = row_key::parts_of(stored);
  const position to{number_in<std::int64_t>(parts.at(0)), number_in<std::int64_t>(parts.at(1))};
  return {to, stored.substr(tuple_of(to.offset, to.fingerprint).size())};
}

} // namespace

shadow_log::shadow_log(const std::filesystem::path& run_folder, std::uint64_t max_bytes)
    : path_{run_folder / folder_name} {
  rocksdb::DB* opened = nullptr;
  rocksdb::Status status = rocksdb::DB::Open(log_options(max_bytes), path_, &opened);
  if (is_damage(status)) {
    std::filesystem::remove_all(path_);
    status = rocksdb::DB::Open(log_options(max_bytes), path_, &opened);
  }
  database_.reset(opened);
  check_store(path_, status);
}

shadow_log::~shadow_log() = default;

void shadow_log::record(const shadow_codec& codec, const partition_id& partition,
                        const stretch& covered, std::span<const batch> batches) {
  check_store(path_, database_->Put({}, key_of(codec, partition, covered.from),
                                    tuple_of(covered.to.offset, covered.to.fingerprint) +
                                        codec.encode(batches)));
  for (const batch& each : batches)
    recorded_keys_ += std::ssize(each.changes);
}

shadow_reader::shadow_reader(const std::filesystem::path& state_dir) {
  rocksdb::Options options = log_options(shadow_log::usual_max_bytes);
  options.create_if_missing = false;
  std::error_code absent;
  for (const auto& node : std::filesystem::directory_iterator{state_dir, absent}) {
    rocksdb::DB* opened = nullptr;
    if (rocksdb::DB::OpenForReadOnly(options, node.path() / folder_name, &opened).ok())
      logs_.emplace_back(opened);
  }
}

shadow_reader::~shadow_reader() = default;

position shadow_reader::follow(const shadow_codec& codec, const partition_id& partition,
                               const stretch& wanted, const visitor& visit) const {
  std::vector<std::unique_ptr<rocksdb::Iterator>> cursors;
  cursors.reserve(logs_.size());
  for (const auto& log : logs_)
    cursors.emplace_back(log->NewIterator({}));

  position at = wanted.from;
  const auto step = [&](const std::unique_ptr<rocksdb::Iterator>& cursor) {
    const std::string key = key_of(codec, partition, at);
    if (!cursor->Valid() || cursor->key() != key)
      cursor->Seek(key);
    if (!cursor->Valid() || cursor->key() != key)
      return false;
    const auto [to, keys] = split_record(cursor->value().ToStringView());
    // Only the fingerprint at its end shows that a chain is not of an earlier topic or file.
    if (to.offset >= wanted.to.offset && to != wanted.to)
      return false;
    visit(codec.decode(keys), at = to);
    cursor->Next();
    return true;
  };
  while (at.offset < wanted.to.offset && std::ranges::any_of(cursors, step)) {
  }
  return at;
}

} // namespace penstock
