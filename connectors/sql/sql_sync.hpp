#pragma once

#include "connectors/sql/engine.hpp"
#include "connectors/sql/own_tables.hpp"
#include "connectors/sql/row_store.hpp"
#include "connectors/sync_records.hpp"
#include "core/bucketing.hpp"
#include "core/partition.hpp"

#include <functional>
#include <optional>
#include <string>

namespace penstock {

/// A pair's records in the tables `markers`, `gates`, `ownership` and `cutovers`. Their JSON is a
/// stored format.
class sql_sync final : public sync_records {
public:
  /// `are_there` says whether the server has those tables. If not, nothing is recorded yet.
  sql_sync(engine& server, const own_tables& own, sync_role role, std::function<bool()> are_there);

  ownership read_state() override { return fetch_state(lock_mode::none); }
  std::optional<std::int64_t> publish(const std::optional<ownership>& state,
                                      const bucket_set& buckets, std::size_t partitions,
                                      deadline until) override;
  std::vector<move_entry> read_trail() override;
  bool append(const move_entry& entry) override;

  /// Writes the first marker, unless it is there: only a row that exists can be locked.
  void seed();

  /// The rest are part of the transaction that is open.
  [[nodiscard]] write_guard lock_guard() { return {role_.side, fetch_state(lock_mode::shared)}; }
  [[nodiscard]] std::map<partition_id, gate> read_gates(const std::string& job);
  void write_gates(const std::string& job, const checkpoint_map& reached);
  /// Each does nothing unless the pair colours its transactions.
  void begin_colour();
  void end_colour();

private:
  [[nodiscard]] ownership fetch_state(lock_mode lock);
  void write_owners(const ownership& state, const bucket_set& buckets, deadline until);
  void lock_in_time(std::span<const row> owners, std::chrono::milliseconds left);
  [[nodiscard]] row marker_row(std::int64_t slot, std::int64_t epoch = 0, std::int64_t nonce = 0,
                               const std::string& record = {}) const;
  [[nodiscard]] std::vector<row> rows_of(const table& own, const std::string& job);
  /// Returns false if a row has its key.
  bool insert(const table& own, const row& image);

  engine* server_;
  const own_tables* own_;
  sync_role role_;
  std::function<bool()> are_there_;
  row_store rows_;
  /// This connection's own, so that it waits for no other.
  std::int64_t colour_slot_;
};

} // namespace penstock
