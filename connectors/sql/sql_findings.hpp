#pragma once

#include "connectors/finding_records.hpp"
#include "connectors/sql/engine.hpp"
#include "connectors/sql/own_tables.hpp"
#include "connectors/sql/row_store.hpp"

#include <functional>
#include <string>

namespace penstock {

/// A job's records in the tables `differences` and `verified`. Their JSON is a stored format.
class sql_findings final : public finding_records {
public:
  /// `are_there` says whether the target has those tables. If not, nothing is recorded yet.
  sql_findings(engine& server, transaction& store, const own_tables& own, std::string job,
               std::function<bool()> are_there);

  bool is_writable() override;
  std::vector<finding> list() override;
  verdict_counts count() override;
  void write(std::span<const finding> findings) override;
  void erase(std::span<const finding> findings) override;
  mark_map read_marks() override;
  void write_marks(const mark_map& marks) override;
  void advance_marks(const mark_map& seen, const mark_map& reached) override;

private:
  [[nodiscard]] row to_row(const finding& entry) const;
  [[nodiscard]] mark_map fetch_marks(lock_mode lock);

  engine* server_;
  transaction* store_;
  const own_tables* own_;
  std::string job_;
  std::function<bool()> are_there_;
  row_store rows_;
};

} // namespace penstock
