#include "state/key_value_store.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <rocksdb/cache.h>
#include <rocksdb/table.h>

namespace penstock {
namespace {

constexpr int format_version = 1;
constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;

} // namespace

rocksdb::Options frugal_options() {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.write_buffer_size = 4 * mebibyte; // Two can be full at once.
  options.compaction_style = rocksdb::kCompactionStyleUniversal;
  options.compaction_readahead_size = 0;
  options.compression = rocksdb::kNoCompression;

  // With the indexes in the cache, memory does not grow with the store.
  rocksdb::BlockBasedTableOptions tables;
  tables.block_size = 32 * kibibyte;
  tables.block_cache = rocksdb::NewLRUCache(2 * mebibyte);
  tables.cache_index_and_filter_blocks = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));

  options.max_background_jobs = 2;
  options.max_open_files = 128;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

bool is_damage(const rocksdb::Status& status) {
  return status.IsCorruption() || status.IsPathNotFound() || status.IsNotFound() ||
         status.IsInvalidArgument() || status.IsNotSupported();
}

void check_store(const std::filesystem::path& folder, const rocksdb::Status& status) {
  if (!status.ok())
    throw failure{{
        .where = folder.string(),
        .what = "the node's store cannot be used: " + status.ToString(),
        .effect = "this node stops; the target has its own checkpoints",
        .fix = is_damage(status)
                   ? "run again: that makes a new store, and loses no row"
                   : "free some space on this disk, or correct `state_dir`; then run again",
    }};
}

key_value_store::key_value_store(const std::filesystem::path& state_dir) : folder_{state_dir} {
  rocksdb::Status status = open();
  if (is_damage(status)) {
    damage_ = status.ToString();
    folder_.empty();
    status = open();
  }
  check(status);
}

rocksdb::Status key_value_store::open() {
  rocksdb::Status status = check_format();
  rocksdb::DB* opened = nullptr;
  if (status.ok())
    status = rocksdb::DB::Open(frugal_options(), folder_.path(), &opened);
  database_.reset(opened);
  return status;
}

// The version has a file of its own, because merely opening a RocksDB rewrites it.
rocksdb::Status key_value_store::check_format() const {
  const std::filesystem::path file = folder_.path() / "format";
  if (rocksdb::Env::Default()->FileExists(file).IsNotFound())
    folder_.write_durably(file, fmt::format("{}\n", format_version));

  std::string text;
  check(rocksdb::ReadFileToString(rocksdb::Env::Default(), file, &text));
  const int version = parse_number<int>(without_trailing('\n', text)).value_or(0);
  if (version > format_version)
    throw failure{{
        .where = folder_.path().string(),
        .what = fmt::format("the store has format {}, and this version reads only format {}",
                            version, format_version),
        .effect = "this node cannot run; the store is untouched",
        .fix = "run the newer Penstock that wrote it, or set another `state_dir`",
    }};
  return version == format_version
             ? rocksdb::Status::OK()
             : rocksdb::Status::Corruption("the file `format` holds no version");
}

void key_value_store::write(rocksdb::WriteBatch& updates) {
  check(database_->Write({}, &updates));
}

void key_value_store::scan(std::string_view prefix, const visitor& visit) const {
  const std::unique_ptr<rocksdb::Iterator> cursor{database_->NewIterator({})};
  for (cursor->Seek(prefix); cursor->Valid() && cursor->key().starts_with(prefix); cursor->Next())
    visit(cursor->key().ToStringView().substr(prefix.size()), cursor->value().ToStringView());
  check(cursor->status());
}

void key_value_store::check(const rocksdb::Status& status) const {
  if (status.IsCorruption()) // Opening does not read every block, so it must be told.
    folder_.write_durably(folder_.path() / "format", "damaged\n");
  check_store(folder_.path(), status);
}

} // namespace penstock
