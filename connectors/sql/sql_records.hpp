#pragma once

#include "connectors/job_records.hpp"
#include "connectors/sql/engine.hpp"
#include "connectors/sql/own_tables.hpp"
#include "connectors/sql/row_store.hpp"

#include <functional>
#include <string>

namespace penstock {

/// A job's records in the tables `jobs` and `nodes`. Their JSON is a stored format.
class sql_records final : public job_records {
public:
  /// `are_there` says whether the target has those tables. If not, nothing is recorded yet.
  sql_records(engine& server, const own_tables& own, std::string job,
              std::function<bool()> are_there);

  std::optional<job_history> read_history() override { return read_history(job_); }
  std::optional<job_history> read_history(const std::string& job_name) override;
  void write_history(const job_history& history) override;
  void announce(const node_report& report) override;
  std::vector<heartbeat> list_heartbeats() override;
  void forget(const std::string& node) override;

private:
  [[nodiscard]] std::chrono::milliseconds now();
  [[nodiscard]] std::vector<row> rows_of(const table& own, const std::string& job_name);

  engine* server_;
  const own_tables* own_;
  std::string job_;
  std::function<bool()> are_there_;
  row_store rows_;
};

} // namespace penstock
