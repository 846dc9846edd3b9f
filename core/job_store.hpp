#pragma once

#include "core/bucketing.hpp"
#include "core/diagnostic.hpp"
#include "core/held_row.hpp"
#include "core/partition.hpp"

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace penstock {

/// What a job keeps in any target: its claims, its checkpoints and its held rows.
/// Any call may throw `outage` or `failure`.
///
/// A target with locks holds them until the transaction ends. One without makes `commit` throw
/// `outage` if another has changed what the transaction locked or wrote.
class job_store {
public:
  virtual ~job_store() = default;

  /// First waits until no other transaction has the turn on any of these tables, which come sorted.
  /// Turns keep deadlocks rare. Where a delete does not wait for an insert that is yet to commit, a
  /// turn must also keep all other writers out of the table: a repair relies on one or the other.
  virtual void begin(std::span<const table* const> turns) = 0;
  virtual void commit() = 0;
  virtual void rollback() noexcept = 0;

  /// Shared locks, which `write_tokens` waits for.
  [[nodiscard]] virtual std::map<partition_id, std::int64_t>
  lock_tokens(std::span<const partition_id> partitions) = 0;
  virtual void write_tokens(std::span<const claim_ptr> claims) = 0;
  [[nodiscard]] virtual checkpoint_map read_checkpoints() = 0;
  virtual void write_checkpoints(const checkpoint_map& reached) = 0;
  /// From now on, an offset says nothing about the writes that were made before.
  virtual void begin_epoch() {}

  /// Nothing unless the job syncs both ways. A shared lock, which a cut-over waits for.
  [[nodiscard]] virtual std::optional<write_guard> lock_guard() { return std::nullopt; }

  /// On both shelves.
  [[nodiscard]] virtual std::map<table_name, std::int64_t> count_held() = 0;
  [[nodiscard]] virtual std::int64_t count_rechecks() = 0;
  /// Up to `limit` records that follow `after`, in an order of the target's choosing: those with
  /// one reason, or else all among the `rows`. Takes no lock.
  [[nodiscard]] virtual std::vector<held_row> list_held(const table& target,
                                                        std::optional<hold_reason> only,
                                                        const std::optional<row_key>& after,
                                                        std::size_t limit) = 0;
};

/// Rolls back unless committed.
class transaction_scope {
public:
  explicit transaction_scope(job_store& store, std::span<const table* const> turns = {})
      : store_{&store} {
    store.begin(turns);
  }
  transaction_scope(const transaction_scope&) = delete;
  transaction_scope& operator=(const transaction_scope&) = delete;
  ~transaction_scope() {
    if (store_ != nullptr)
      store_->rollback();
  }

  void commit() {
    store_->commit();
    store_ = nullptr;
  }

private:
  job_store* store_;
};

/// Repeats work that has lost a race with another node.
template <class Work>
auto despite_rivals(Work work) {
  constexpr int most_attempts = 20;
  for (int attempt = 1;; ++attempt) {
    try {
      return work();
    } catch (const outage& trouble) {
      if (trouble.cause() != outage::kind::busy || attempt == most_attempts)
        throw;
    }
  }
}

} // namespace penstock
