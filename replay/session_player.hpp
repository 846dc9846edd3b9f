#pragma once

#include "replay/replay_server.hpp"
#include "replay/round_tally.hpp"

namespace penstock {

/// A statement on its way to a server.
struct turn {
  std::int64_t number = 0;
  /// With its database as the server calls it.
  logged_statement statement;
  const replay_server* server = nullptr;
  round_tally::entry* entry = nullptr;
  sql_outcome::result_use comparison = sql_outcome::result_use::none;
  bool may_run_routines = false;
  /// Nothing in a replay that goes flat out.
  std::optional<departure> timing;
};

/// One of the capture's sessions, on one server.
class session_player {
public:
  /// Connects if need be. Throws `failure` only if that fails.
  [[nodiscard]] sql_outcome play(const turn& next);
  /// The server's error for the last statement, if it had one.
  [[nodiscard]] const std::string& message() const { return message_; }

private:
  [[nodiscard]] server_answer enter(const turn& next);

  std::optional<mysql_client> link_;
  /// It has had to connect again, without its variables and its transaction.
  bool has_lost_state_ = false;
  std::string database_;
  std::string message_;
};

/// The plan of a statement, a line for each step, or why there is none.
[[nodiscard]] std::string explain(mysql_client& session, const logged_statement& given);

} // namespace penstock
