#pragma once

#include "config/job.hpp"
#include "connectors/sql/statement.hpp"
#include "tests/bench/script.hpp"

#include <span>

namespace penstock::test {

using ready_transaction = std::vector<statement>;

/// Every step as ready-made, multi-row SQL, with nothing merged and nothing guarded. It needs the
/// source's own order, which no reader of the topic has.
class ready_sql {
public:
  ready_sql(std::span<const step> steps, const scenario& terms, int connections);

  void send(const endpoint& server, const std::string& database) const;

private:
  /// For each connection.
  std::vector<std::vector<ready_transaction>> shares_;
};

} // namespace penstock::test
