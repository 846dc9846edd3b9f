#pragma once

#include "connectors/mysql/mysql_client.hpp"
#include "replay/round.hpp"
#include "replay/sql_nature.hpp"
#include "replay/sql_tables.hpp"

namespace penstock {

/// One of the servers of a round. Each call throws `failure`.
class replay_server {
public:
  /// It connects, and asks what the server is.
  replay_server(endpoint address, bool takes_writes, std::chrono::milliseconds timeout);

  [[nodiscard]] const endpoint& address() const { return address_; }
  [[nodiscard]] const server_record& record() const { return record_; }
  /// Its stored functions, in lower case.
  [[nodiscard]] const std::set<std::string>& functions() const { return functions_; }

  /// Whether one of these is a view, which may call a function.
  [[nodiscard]] bool has_view(std::span<const table_use> uses) const;

  /// Unless it takes writes, the server refuses them in this session.
  [[nodiscard]] mysql_client connect() const;
  /// Makes that so again, after code that may have undone it.
  void restrain(mysql_client& session) const;

private:
  endpoint address_;
  std::chrono::milliseconds timeout_;
  server_record record_;
  std::set<std::string> functions_;
  std::set<std::string> views_;
};

/// Why a statement is not sent. Empty if it is.
[[nodiscard]] std::string_view reason_to_skip(const sql_powers& needed, const sql_powers& allowed,
                                              bool takes_writes);

} // namespace penstock
