#pragma once

#include "config/job.hpp"
#include "connectors/mysql/mysql_flavour.hpp"
#include "connectors/sql/connection.hpp"

#include <memory>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the library's names.
namespace sql {
class Connection;
class SQLException;
} // namespace sql
// NOLINTEND(readability-identifier-naming)

namespace penstock {

/// The server refused the login, or a right is missing.
class access_denied : public failure {
public:
  using failure::failure;
};

/// A session with its isolation, zone, charset, mode and timeouts pinned.
class mysql_connection final : public connection {
public:
  explicit mysql_connection(endpoint address);
  ~mysql_connection() override;

  std::vector<row> run(const statement& sql) override;
  /// Only the columns of these names, for a result whose layout depends on the version.
  [[nodiscard]] std::vector<row> run_for_columns(const std::string& sql,
                                                 std::span<const std::string_view> names);
  void begin(std::span<const table* const> turns) override;
  void commit() override;
  void rollback() noexcept override;
  session_traits traits() override;
  void limit_time(std::optional<std::chrono::milliseconds> most) override;

  /// As the server says, whatever the URL does.
  [[nodiscard]] mysql_flavour flavour();

private:
  void connect();
  void pin_session();
  void set_if_known(std::string_view setting);
  std::vector<row> send(const std::string& text, std::span<const std::string_view> only = {});
  void take_turn(const table_name& table);
  [[noreturn]] void raise(const sql::SQLException& error);

  endpoint address_;
  /// Null until needed, and after it was lost.
  std::unique_ptr<sql::Connection> link_;
  std::size_t max_statement_bytes_ = 0;
  /// Nothing before the first connection.
  std::optional<mysql_flavour> flavour_;
  /// Their names, as SQL.
  std::vector<std::string> turns_;
};

} // namespace penstock
