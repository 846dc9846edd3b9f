#include "replay/replay_server.hpp"

#include "core/text.hpp"

namespace penstock {
namespace {

/// Those that most often explain a difference. A server lists only the ones that it has.
constexpr const char* settings_query = R"(SHOW VARIABLES WHERE Variable_name IN (
  'sql_mode', 'autocommit', 'transaction_isolation', 'tx_isolation', 'time_zone', 'collation_server',
  'lower_case_table_names', 'optimizer_switch', 'innodb_buffer_pool_size', 'sync_binlog',
  'innodb_flush_log_at_trx_commit', 'max_connections', 'query_cache_type', 'version_comment'))";

constexpr std::chrono::seconds survey_patience{60};

} // namespace

replay_server::replay_server(endpoint address, bool takes_writes, std::chrono::milliseconds timeout)
    : address_{std::move(address)}, timeout_{timeout},
      record_{.name = address_.name, .took_writes = takes_writes} {
  mysql_client session{address_, survey_patience};
  restrain(session);
  record_.version = session.require("SELECT VERSION()").at(0)[0].bytes();
  for (const row& each : session.require(settings_query))
    record_.settings.emplace(each[0].bytes(), each[1].bytes());
  for (const row& each :
       session.require("SELECT routine_name FROM information_schema.routines WHERE "
                       "routine_type = 'FUNCTION' AND routine_schema <> 'sys'"))
    functions_.insert(ascii_lower(each[0].bytes()));

  // Loadable ones can do anything. Each server has one of these lists, if the user may read it.
  for (const char* query : {"SELECT name FROM mysql.func",
                            "SELECT udf_name FROM performance_schema.user_defined_functions"})
    session.send(query, [&](std::span<const value> cells) {
      functions_.insert(ascii_lower(cells[0].bytes()));
    });
  for (const row& each : session.require("SELECT table_name FROM information_schema.views"))
    views_.insert(ascii_lower(each[0].bytes()));

  // TiDB can be set to accept that statement, and to ignore it.
  if (!takes_writes && ascii_lower(record_.version).find("tidb") != std::string::npos)
    throw failure{{address_.location, "TiDB has no read-only sessions", "nothing was sent",
                   "replay on a copy: list it under `disposable` in [replay], and add --writes"}};
}

bool replay_server::has_view(std::span<const table_use> uses) const {
  return std::ranges::any_of(
      uses, [&](const table_use& use) { return views_.contains(ascii_lower(use.name.table)); });
}

mysql_client replay_server::connect() const {
  mysql_client session{address_, timeout_};
  restrain(session);
  return session;
}

void replay_server::restrain(mysql_client& session) const {
  if (!record_.took_writes)
    session.require("SET SESSION TRANSACTION READ ONLY");
}

std::string_view reason_to_skip(const sql_powers& needed, const sql_powers& allowed,
                                bool takes_writes) {
  // A read-only session stops neither of the first two.
  if (needed.admin && !(allowed.admin && takes_writes))
    return "admin";
  if (needed.files && !(allowed.files && takes_writes))
    return "files";
  if (needed.routines && !allowed.routines)
    return "routines";
  return needed.writes && !takes_writes ? "writes" : "";
}

} // namespace penstock
