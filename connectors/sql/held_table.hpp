#pragma once

#include "connectors/held_entry.hpp"
#include "connectors/sql/engine.hpp"
#include "connectors/sql/row_store.hpp"

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace penstock {

/// One job's records in the table of held rows.
class held_table {
public:
  held_table(engine& server, const table& definition, std::string job);

  [[nodiscard]] std::map<table_name, std::int64_t> count();
  [[nodiscard]] bool has_any();
  /// Nothing if there are more than `most`. Takes no lock.
  [[nodiscard]] std::optional<std::set<std::string>> list_ids(const table_name& of, shelf among,
                                                              std::size_t most);
  [[nodiscard]] std::int64_t count_rechecks();
  /// In order of id, and fewer than `limit` if they are large. Takes no lock.
  [[nodiscard]] std::vector<held_entry> page(const table_name& of, std::optional<shelf> among,
                                             std::optional<hold_reason> only,
                                             const std::string& after_id, std::size_t limit);

  [[nodiscard]] std::vector<held_entry> lock(const table_name& of,
                                             std::span<const std::string> ids);
  void write(std::span<const held_entry> entries);
  void erase(const table_name& of, std::span<const std::string> ids);

private:
  [[nodiscard]] std::string name_of(std::size_t column) const;
  /// Up to and including WHERE.
  [[nodiscard]] statement select(const std::string& what) const;
  void append_condition(statement& sql, std::size_t column, std::string_view comparison,
                        std::string_view bytes) const;
  void append_table_condition(statement& sql, const table_name& of) const;
  void append_shelf_condition(statement& sql, shelf among) const;
  [[nodiscard]] std::vector<row_key> keys(const table_name& of,
                                          std::span<const std::string> ids) const;

  engine* server_;
  const table* definition_;
  row_store rows_;
  std::string job_;
};

} // namespace penstock
