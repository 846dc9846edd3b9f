#pragma once

#include "connectors/sql/connection.hpp"
#include "connectors/sql/dialect.hpp"

#include <span>
#include <vector>

namespace penstock {

/// Reads and writes any table by row key, in as few statements as it can. Users' tables and
/// Penstock's own go through the same statements. Calls throw as `connection` does.
class row_store {
public:
  row_store(connection& session, const dialect& speech) : session_{&session}, speech_{&speech} {}

  /// The rows that have exactly these keys.
  [[nodiscard]] std::vector<row> read(const table& target, std::span<const row_key> keys,
                                      lock_mode lock);
  void write(const table& target, std::span<const row* const> images);
  void write(const table& target, std::span<const row> images);
  void remove(const table& target, std::span<const row_key> keys);
  /// As `transaction::probe`.
  [[nodiscard]] std::vector<unique_hit> probe(const table& target,
                                              std::span<const row* const> images);

  /// The start of a query for whole rows, up to and including WHERE.
  [[nodiscard]] statement select(const table& target) const;
  /// A query for a job's rows in one of Penstock's own tables.
  [[nodiscard]] statement select_job(const table& own, std::string_view job) const;
  void append_condition(statement& sql, const column& of, std::string_view comparison,
                        std::string_view bytes) const;

  [[nodiscard]] connection& session() const { return *session_; }
  [[nodiscard]] const dialect& speech() const { return *speech_; }

  /// Runs a query that began with `select`.
  [[nodiscard]] std::vector<row> fetch(const table& target, const statement& query);

private:
  void write_alike(const table& target, std::span<const std::size_t> columns,
                   std::span<const row* const> images);
  void explain(const refused_statement& refused, const table& target,
               std::span<const row* const> images);

  connection* session_;
  const dialect* speech_;
};

} // namespace penstock
