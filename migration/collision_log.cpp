#include "migration/collision_log.hpp"

#include "core/diagnostic.hpp"
#include "state/key_value_store.hpp"

#include <rocksdb/memtablerep.h>
#include <spdlog/spdlog.h>
#include <xxhash.h>

#include <cstring>

namespace penstock {
namespace {

constexpr std::size_t batch_bytes = std::size_t{256} * 1024;
constexpr std::size_t buffer_bytes = std::size_t{16} * 1024 * 1024;
constexpr std::size_t most_notes = 8;

template <class Plain>
void append(std::string& bytes, const Plain& added) {
  bytes.resize(bytes.size() + sizeof added);
  std::memcpy(bytes.data() + bytes.size() - sizeof added, &added, sizeof added);
}

std::filesystem::path audit_folder(const std::filesystem::path& state_dir) {
  create_private_folder(state_dir);
  return state_dir / "audit";
}

void check(const run_folder& folder, const rocksdb::Status& status) {
  if (!status.ok())
    throw failure{{.where = folder.path().string(),
                   .what = "the keys cannot be sorted here: " + status.ToString(),
                   .effect = "the audit stops; no database was changed",
                   .fix = "free some space on this disk, or correct `state_dir`"}};
}

} // namespace

collision_log::collision_log(const std::filesystem::path& state_dir)
    : folder_{audit_folder(state_dir)}, pending_{std::make_unique<rocksdb::WriteBatch>()} {
  folder_.empty(); // Of what a crash left.
  rocksdb::Options options = frugal_options();
  // Nothing is read before the end, so each buffer is sorted just once.
  options.memtable_factory = std::make_shared<rocksdb::VectorRepFactory>();
  options.allow_concurrent_memtable_write = false;
  options.write_buffer_size = buffer_bytes;
  options.avoid_flush_during_shutdown = true;
  rocksdb::DB* opened = nullptr;
  const rocksdb::Status status = rocksdb::DB::Open(options, folder_.path(), &opened);
  store_.reset(opened);
  check(folder_, status);
}

collision_log::~collision_log() {
  store_.reset();
  try {
    folder_.empty();
  } catch (const failure& stuck) {
    spdlog::warn("{}", stuck.problem().what); // The next audit tries again.
  }
}

void collision_log::add(std::uint32_t scope, std::string_view bytes, std::uint64_t holder,
                        std::string_view note) {
  std::string key;
  append(key, scope);
  append(key, XXH3_128bits(bytes.data(), bytes.size()));
  append(key, holder);
  check(folder_, pending_->Put(key, note));
  if (pending_->GetDataSize() >= batch_bytes)
    flush();
}

void collision_log::flush() {
  rocksdb::WriteOptions unlogged;
  unlogged.disableWAL = true;
  check(folder_, store_->Write(unlogged, pending_.get()));
  pending_->Clear();
}

void collision_log::visit(const visitor& found) {
  flush();
  const std::unique_ptr<rocksdb::Iterator> cursor{store_->NewIterator({})};
  std::string start;
  std::vector<std::string> notes;
  for (cursor->SeekToFirst(); cursor->Valid();) {
    start.assign(cursor->key().data(), cursor->key().size() - sizeof(std::uint64_t));
    notes.clear();
    std::int64_t count = 0;
    for (; cursor->Valid() && cursor->key().starts_with(start); cursor->Next(), ++count)
      if (notes.size() < most_notes)
        notes.push_back(cursor->value().ToString());
    std::uint32_t scope = 0;
    std::memcpy(&scope, start.data(), sizeof scope);
    if (count > 1)
      found(scope, count, notes);
  }
  check(folder_, cursor->status());
}

} // namespace penstock
