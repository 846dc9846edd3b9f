#pragma once

#include "connectors/sql/connection.hpp"
#include "connectors/table_reader.hpp"

namespace penstock {

/// The sequences that fill a table's columns, as an identity or in a default. A table's counter is
/// that of the first such column.
class postgresql_sequences {
public:
  postgresql_sequences(connection& session, table_name of);

  /// As `table_reader` describes them.
  [[nodiscard]] std::uint64_t next_id() const;
  [[nodiscard]] id_series generated_ids() const;
  [[nodiscard]] std::uint64_t lowest_free_id() const;

  /// Takes each past its column's values too. None goes back, or leaves its series.
  void raise(std::uint64_t next) const;

private:
  struct counter {
    /// Both as SQL.
    std::string column;
    std::string sequence;
    std::int64_t step = 1;
  };

  [[nodiscard]] std::int64_t next_of(const counter& each) const;
  [[nodiscard]] std::int64_t above_rows(const counter& each) const;

  connection* session_;
  table_name table_;
  std::vector<counter> counters_;
};

} // namespace penstock
