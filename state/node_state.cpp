#include "state/node_state.hpp"

#include "core/text.hpp"
#include "state/key_value_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <mutex>

namespace penstock {
namespace {

// The store has one kind of record:
//   ("offset", topic, number)   (offset, fingerprint, stopped)

/// The hash tells apart addresses that end alike, and messages that have had the same address.
std::string file_name_for(const skipped_message& skipped) {
  constexpr std::size_t max_stem_length = 100;
  const std::size_t length = skipped.address.size();
  std::string stem = skipped.address.substr(length - std::min(length, max_stem_length));
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return fmt::format("{}-{:016x}", stem, text_hash{}(tuple_of(skipped.address, skipped.payload)));
}

} // namespace

struct node_state::store : key_value_store {
  using key_value_store::key_value_store;

  shadow_log shadow{folder().path()};
  std::mutex keeping;
};

node_state::node_state(const std::filesystem::path& state_dir)
    : store_{std::make_unique<store>(state_dir)} {
  // Earlier releases kept changed keys here, without the offsets that would make them of use.
  rocksdb::WriteBatch updates;
  store_->check(updates.DeleteRange(tuple_of("shadow"), tuple_of("shadox")));
  store_->write(updates);
}

node_state::~node_state() = default;

std::string node_state::node_id() const {
  return store_->folder().node_id();
}

const std::string& node_state::damage() const {
  return store_->damage();
}

shadow_log& node_state::shadow() {
  return store_->shadow;
}

void node_state::save_offsets(const checkpoint_map& reached) {
  rocksdb::WriteBatch updates;
  for (const auto& [partition, mark] : reached)
    store_->check(
        updates.Put(tuple_of("offset", partition.topic, partition.number),
                    tuple_of(mark.resume_at.offset, mark.resume_at.fingerprint, mark.stopped)));
  store_->write(updates);
}

checkpoint_map node_state::offsets() const {
  checkpoint_map reached;
  store_->scan(tuple_of("offset"), [&](std::string_view key, std::string_view stored) {
    const auto name = row_key::parts_of(key);
    const auto mark = row_key::parts_of(stored);
    const partition_id partition{.topic = std::string{name.at(0).bytes()},
                                 .number = number_in<std::int32_t>(name.at(1))};
    reached[partition] = {.resume_at = {.offset = number_in<std::int64_t>(mark.at(0)),
                                        .fingerprint = number_in<std::int64_t>(mark.at(1))},
                          .stopped = std::string{mark.at(2).bytes()}};
  });
  return reached;
}

std::filesystem::path node_state::keep(const skipped_message& skipped) {
  const std::scoped_lock guard{store_->keeping};
  // Beside the stores, so that deleting a damaged one spares these.
  const std::filesystem::path folder = store_->folder().path().parent_path() / "skipped";
  create_private_folder(folder);
  std::filesystem::path file = folder / file_name_for(skipped);
  store_->folder().write_durably(file, skipped.payload);
  return file;
}

} // namespace penstock
