#pragma once

#include "config/job.hpp"
#include "connectors/sql/statement.hpp"
#include "tests/bench/script.hpp"

#include <deque>
#include <span>

namespace penstock::test {

using ready_transaction = std::vector<statement>;

/// Every step as ready-made, multi-row SQL, with nothing guarded. It needs the source's own
/// order, which no reader of the topic has. Nothing is merged, except that PostgreSQL gets only a
/// row's last step in each transaction, since its upsert refuses to meet a row twice.
class ready_sql {
public:
  ready_sql(std::span<const step> steps, const scenario& terms, int connections);
  ready_sql(const ready_sql&) = delete;
  ready_sql& operator=(const ready_sql&) = delete;
  ~ready_sql() = default;

  void send(const endpoint& server, const std::string& database) const;

private:
  void add_transaction(std::vector<step>& steps, std::size_t connection);
  [[nodiscard]] statement write_arrays(const std::string& table, std::span<const order> rows);

  scenario terms_;
  /// What the statements' arrays view.
  std::deque<row> bound_;
  /// For each connection.
  std::vector<std::vector<ready_transaction>> shares_;
};

} // namespace penstock::test
