#pragma once

#include "core/held_row.hpp"
#include "core/job_store.hpp"
#include "core/seq_no.hpp"

namespace penstock {

/// A row of a store without transactions, or the tombstone that a delete has left of it.
struct stored_row {
  seq_no version = no_version;
  stamp by;
  /// Nothing for a tombstone, and where there never was a row.
  std::optional<row> image;
  /// It is kept, and readers do not see it.
  bool is_hidden = false;
  /// The store's own, for a write over this.
  std::string notes;
};

struct row_write {
  const row_key* key = nullptr;
  /// Null for a tombstone.
  const row* image = nullptr;
  seq_no version = 0;
  stamp by;
  /// What was read before, if anything was.
  const stored_row* over = nullptr;
  /// The image was filled from that, so fields that are no column are to stay too.
  bool keeps_fields = false;
  /// Null unless a message brought it.
  const partition_id* partition = nullptr;
};

struct write_answer {
  enum class kind : std::uint8_t {
    written,
    outdated, ///< The row has that version or a higher one, or has changed since it was read.
    rejected
  };
  kind sort = kind::written;
  /// Of a rejection. It may quote row values.
  std::string detail;
  /// Of one that is outdated by a version which no read shows, as after another writer's delete.
  seq_no unseen = no_version;
};

/// Rows, each of which takes a write only if that raises its version. Nothing is atomic across
/// rows. Each call takes distinct keys, answers for each in order, and may throw `outage` or
/// `failure` when it has done any part.
class versioned_rows {
public:
  virtual ~versioned_rows() = default;

  /// What it reports as written must outlast a crash.
  [[nodiscard]] virtual std::vector<write_answer> write(const table& target,
                                                        std::span<const row_write> writes) = 0;
  [[nodiscard]] virtual std::vector<stored_row> read(const table& target,
                                                     std::span<const row_key> keys) = 0;

  /// Passes the rows on as they are now, where another store is made from this one. It follows
  /// every write, and every change that was stale. An empty answer stands for all written.
  [[nodiscard]] virtual std::vector<write_answer>
  publish(const table& /*target*/, std::span<const row_key* const> /*keys*/) {
    return {};
  }

  /// A feed only appends. It takes every write, partial images too, and reads as empty.
  [[nodiscard]] virtual bool is_feed() const { return false; }
};

/// The place of a key on a shelf.
struct shelf_slot {
  row_key key;
  std::optional<held_row> record;
  /// Of a held row: those that its row has for as long as the record counts.
  seq_no version = no_version;
  stamp by;
  /// Names what was read.
  std::string tag;
};

/// A job's records in such a store.
class versioned_job : public job_store {
public:
  /// Within a transaction, it is the one that its tokens belong to.
  [[nodiscard]] virtual epoch read_epoch() = 0;

  /// One for each key.
  [[nodiscard]] virtual std::vector<shelf_slot> read_slots(const table& target, shelf among,
                                                           std::span<const row_key> keys) = 0;
  /// Stores or empties each slot, unless it has changed since it was read. Returns which it did.
  [[nodiscard]] virtual std::vector<bool> swap_slots(const table& target, shelf among,
                                                     std::span<const shelf_slot> slots) = 0;
};

} // namespace penstock
