#pragma once

#include "connectors/sql/engine.hpp"
#include "connectors/sql/held_table.hpp"
#include "connectors/sql/own_tables.hpp"
#include "connectors/sql/row_store.hpp"
#include "connectors/sql/sql_sync.hpp"
#include "connectors/sql/token_table.hpp"
#include "core/transaction.hpp"

#include <set>
#include <string>

namespace penstock {

/// The write protocol's needs, met by any SQL engine.
class sql_transaction final : public transaction {
public:
  /// `sync` is null unless the job syncs both ways.
  sql_transaction(engine& server, const own_tables& own, const std::string& job, sql_sync* sync);

  void begin(std::span<const table* const> turns) override;
  void commit() override;
  void rollback() noexcept override;
  void set_mark() override;
  void undo_to_mark() override;

  std::map<partition_id, std::int64_t>
  lock_tokens(std::span<const partition_id> partitions) override;
  void write_tokens(std::span<const claim_ptr> claims) override;
  checkpoint_map read_checkpoints() override;
  void write_checkpoints(const checkpoint_map& reached) override;
  std::optional<write_guard> lock_guard() override;

  std::vector<held_row> lock_held(const table& target, shelf among,
                                  std::span<const row_key> keys) override;
  void write_held(const table& target, std::span<const held_row> records) override;
  void erase_held(const table& target, shelf among, std::span<const row_key> keys) override;
  std::map<table_name, std::int64_t> count_held() override;
  std::int64_t count_rechecks() override { return held_.count_rechecks(); }
  std::vector<held_row> list_held(const table& target, std::optional<hold_reason> only,
                                  const std::optional<row_key>& after, std::size_t limit) override;

  std::vector<row> lock_rows(const table& target, std::span<const row_key> keys) override;
  std::optional<refusal> remove_rows(const table& target, std::span<const row_key> keys) override;
  std::optional<refusal> write_rows(const table& target,
                                    std::span<const row* const> images) override;
  std::vector<unique_hit> probe(const table& target, std::span<const row* const> images) override;

private:
  /// Before the first change to a user's table.
  void colour();
  /// Before anything is read of it.
  void join(const table& target);
  /// Asks once in a transaction, however many tables that writes, and again after `lock_rows`.
  [[nodiscard]] bool job_has_held_rows();

  engine* server_;
  const own_tables* own_;
  std::string job_;
  row_store rows_;
  token_table tokens_;
  held_table held_;
  sql_sync* sync_;
  std::optional<bool> has_held_rows_;
  bool is_coloured_ = false;
  std::set<const table*> joined_;
};

} // namespace penstock
