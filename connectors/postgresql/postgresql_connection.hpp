#pragma once

#include "connectors/sql/linked_connection.hpp"

namespace penstock {

/// Through libpq, or through ODBC if the URL names a driver. Its session has its isolation, zone,
/// spellings and timeouts pinned, and foreign keys off if the user may do that.
class postgresql_connection final : public linked_connection {
public:
  explicit postgresql_connection(endpoint at) : linked_connection{std::move(at), true} {}

  session_traits traits() override { return {.has_fair_locks = false, .names_columns = false}; }
  void share_turn(const table& target) override;
  void limit_time(std::optional<std::chrono::milliseconds> most) override;

private:
  std::unique_ptr<sql_link> connect() override;
  void enter(std::span<const table* const> turns) override;
  [[nodiscard]] error_meaning classify(const link_error& error) const override;
};

} // namespace penstock
