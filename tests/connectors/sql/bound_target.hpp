#pragma once

#include "connectors/registry.hpp"
#include "connectors/sink.hpp"
#include "connectors/source_tables.hpp"
#include "tests/rig/database.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {

[[nodiscard]] inline bool is_postgresql(const std::string& engine) {
  return engine == "postgresql" || engine == "odbc";
}

/// Those of `contract_servers` that take MySQL's SQL.
[[nodiscard]] inline lines mysql_engines() {
  lines present = contract_servers();
  std::erase_if(present, is_postgresql);
  return present;
}

/// A database with these tables, prepared for a job that sends `shop.*` to it.
struct bound_target {
  bound_target(const std::string& engine, const lines& definitions) : db{engine} {
    for (const std::string& definition : definitions)
      db.run(definition);
    opened->prepare();
    bind();
  }

  void bind() {
    const std::vector<rule> rules{{.from = {"shop", "*"}, .to = {db.name(), "{table}"}}};
    std::vector<diagnostic> problems;
    tables.emplace(rules, opened->describe(rules), opened->names(), partitioning::by_key, problems);
    REQUIRE(problems.empty());
  }

  /// Each has a connection of its own.
  [[nodiscard]] std::unique_ptr<sink> new_sink() const {
    return make_writing_sink(open_target(db.address(), db.name()), *tables, [this] {
      return std::make_unique<source_tables>(std::vector{source.address()}, db.name(), *tables);
    });
  }

  database db;
  /// Empty unless a test fills it.
  database source{"sqlite"};
  std::unique_ptr<target> opened = open_target(db.address(), db.name());
  std::optional<catalog> tables;
};

[[nodiscard]] inline lines rows_of(bound_target& target) {
  return target.db.run("SELECT * FROM t ORDER BY 1");
}

[[nodiscard]] inline std::vector<held_entry> held_of(bound_target& target) {
  return target.opened->list_held(target.tables->tables().at(0)->name, "");
}

} // namespace penstock::test
