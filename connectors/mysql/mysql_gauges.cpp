#include "connectors/mysql/mysql_gauges.hpp"

#include "connectors/mysql/mysql_dialect.hpp"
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
  return parse_number<std::int64_t>(found.at(0)[1].bytes()).value() - 1;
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

} // namespace penstock
