#pragma once

#include "tests/pipelines/job_trial.hpp"
#include "tests/pipelines/stores.hpp"

namespace penstock::test {

inline const canal_table orders{"orders", {{"id", "int"}, {"state", "varchar(20)"}}};

struct layout {
  bool has_cells;
  bool has_documents;
};

/// Those that this machine has the servers for: OpenSearch, HBase, and the first behind the second.
[[nodiscard]] std::vector<layout> layouts();

/// A database whose changes the test publishes as Canal would, and a store.
struct store_trial : job_trial {
  explicit store_trial(layout of, const std::string& engine = server_engines().front());

  /// Creates the table with these rows, and gives it a rule with these further keys.
  void add(const canal_table& table, const std::string& tuples, const std::string& keys = "");

  /// The source's row, as Canal spells it.
  json image(const canal_table& table, int id);
  void publish(canal_table table, const std::string& type, const json& row, const json& old = {});

  /// Each of these changes the source, and publishes the change.
  void insert(const canal_table& table, int id, const std::string& rest);
  void update(const canal_table& table, int id, const std::string& column,
              const std::string& value);
  void erase(const canal_table& table, int id);

  /// Each store has just these orders, each as `1 paid`.
  void check_orders(const lines& expected) const;

  database source;
  std::optional<search_index> index;
  std::optional<hbase_table> cells;
};

} // namespace penstock::test
