#include "connectors/mysql/mysql_gauges.hpp"

#include "connectors/mysql/mysql_dialect.hpp"
#include "core/sql_words.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace penstock {

std::int64_t estimate_mysql_rows(connection& session, const table_name& name) {
  const std::vector<row> found =
      session.run({fmt::format("SELECT table_rows FROM information_schema.tables "
                               "WHERE table_schema = {} AND table_name = {}",
                               mysql_literal(name.database), mysql_literal(name.table))});
  return found.empty() ? 0 : parse_number<std::int64_t>(found[0][0].bytes()).value_or(0);
}

std::int64_t count_mysql_statements(connection& session) {
  const std::vector<row> found = session.run({"SHOW GLOBAL STATUS LIKE 'Threads_running'"});
  if (found.empty()) // A server that only speaks MySQL's protocol.
    return 0;
  return parse_number<std::int64_t>(found[0][1].bytes()).value() - 1;
}

std::optional<std::chrono::seconds> mysql_replica_lag(mysql_connection& session) {
  constexpr std::array<std::string_view, 2> names{"Seconds_Behind_Source", "Seconds_Behind_Master"};
  const std::vector<row> channels = session.run_for_columns("SHOW REPLICA STATUS", names);
  if (channels.empty())
    throw failure{{.what = "a server under `replicas` is not a replica",
                   .effect = "its lag cannot be watched, so nothing is compared",
                   .fix = "correct its URL, or remove it"}};
  std::chrono::seconds longest{};
  for (const row& channel : channels) {
    const auto lag = parse_number<std::int64_t>(channel[0].bytes());
    if (!lag)
      return std::nullopt;
    longest = std::max(longest, std::chrono::seconds{*lag});
  }
  return longest;
}

// The one statement for this that MySQL 8.0, MySQL 8.4 and MariaDB all have.
log_position mysql_log_end(connection& session) {
  const std::vector<row> files = session.run({"SHOW BINARY LOGS"});
  const row& last = files.at(files.size() - 1);
  return {std::string{session.run({"SELECT @@server_id"}).at(0)[0].bytes()},
          std::string{last[0].bytes()}, parse_number<std::int64_t>(last[1].bytes()).value()};
}

std::vector<log_position> mysql_followed_logs(mysql_connection& session) {
  constexpr std::array<std::string_view, 6> names{"Relay_Source_Log_File", "Relay_Master_Log_File",
                                                  "Exec_Source_Log_Pos",   "Exec_Master_Log_Pos",
                                                  "Source_Server_Id",      "Master_Server_Id"};
  std::vector<log_position> all;
  if (session.flavour() != mysql_flavour::mysql)
    return all;
  for (const row& channel : session.run_for_columns("SHOW REPLICA STATUS", names))
    all.push_back({std::string{channel[2].bytes()}, std::string{channel[0].bytes()},
                   parse_number<std::int64_t>(channel[1].bytes()).value()});
  return all;
}

// MySQL's information_schema shows a figure that may be a day old.
std::uint64_t mysql_next_id(connection& session, const table_name& name) {
  const row shown = session.run({"SHOW CREATE TABLE " + mysql_dialect().name_of(name)}).at(0);
  const std::vector<sql_token> tokens = tokenize_sql(shown[1].bytes());
  sql_words words{tokens};
  words.skip_past("auto_increment =");
  return parse_number<std::uint64_t>(words.take()).value_or(1);
}

id_series mysql_generated_ids(connection& session) {
  const row found =
      session.run({"SELECT @@global.auto_increment_increment, @@global.auto_increment_offset"})
          .at(0);
  const id_series given{parse_number<std::int64_t>(found[0].bytes()).value(),
                        parse_number<std::int64_t>(found[1].bytes()).value()};
  return given.first > given.step ? id_series{} : given; // The server ignores such an offset.
}

} // namespace penstock
