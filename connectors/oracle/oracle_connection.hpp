#pragma once

#include "connectors/sql/linked_connection.hpp"

namespace penstock {

/// Through unixODBC and the user's driver, with its zone, spellings and order pinned.
class oracle_connection final : public linked_connection {
public:
  explicit oracle_connection(endpoint at) : linked_connection{std::move(at), false} {}

  session_traits traits() override {
    return {.has_shared_locks = false, .has_fair_locks = false, .has_turns = false};
  }

private:
  std::unique_ptr<sql_link> connect() override;
  [[nodiscard]] error_meaning classify(const link_error& error) const override;
};

/// The connection string. Throws `failure` if it cannot hold the address.
[[nodiscard]] std::string oracle_settings(const endpoint& address);

/// Takes the number after ORA-.
[[nodiscard]] error_meaning classify_oracle_error(int code, std::string_view sql_state);

} // namespace penstock
