#pragma once

#include "connectors/sql/connection.hpp"
#include "connectors/table_reader.hpp"

namespace penstock {

/// The sequence that fills a table's column, as an identity or in its default. One that a trigger
/// reads cannot be found.
class oracle_sequence {
public:
  oracle_sequence(connection& session, table_name of);

  /// As `table_reader` describes them. The first counts what the server has cached as used.
  [[nodiscard]] std::uint64_t next_id() const { return next_; }
  [[nodiscard]] id_series generated_ids() const {
    return {step_, static_cast<std::int64_t>(next_)};
  }
  [[nodiscard]] std::uint64_t lowest_free_id() const;

  void raise(std::uint64_t next) const;

private:
  connection* session_;
  table_name table_;
  /// Both as SQL. Empty if the table has none.
  std::string column_;
  std::string sequence_;
  /// How an identity is generated. Empty for a default.
  std::string identity_;
  std::uint64_t next_ = 1;
  std::int64_t step_ = 1;
};

} // namespace penstock
