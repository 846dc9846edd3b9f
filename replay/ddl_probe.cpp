#include "replay/ddl_probe.hpp"

#include "connectors/mysql/mysql_client.hpp"
#include "connectors/mysql/mysql_dialect.hpp"
#include "connectors/mysql/mysql_flavour.hpp"
#include "replay/ddl_rehearsal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

namespace penstock {
namespace {

using enum ddl_class::kind;

constexpr std::chrono::minutes patience{10};

/// A database of empty copies. It goes with this object.
class stage {
public:
  stage(mysql_client& session, std::string name) : session_{&session}, name_{std::move(name)} {
    session.send("SET sql_log_bin = 0"); // If the user may, replicas and streams see none of it.
    // Under some modes, the server would not take quotes as `ddl_rehearsal` does.
    session.require(
        "SET sql_quote_show_create = 1, sql_mode = IF(@@sql_mode LIKE '%ANSI%' OR @@sql_mode LIKE "
        "'%BACKSLASH%', 'STRICT_TRANS_TABLES', @@sql_mode)");
    session.require("CREATE DATABASE " + name_);
  }
  stage(const stage&) = delete;
  stage& operator=(const stage&) = delete;
  ~stage() { session_->send("DROP DATABASE " + name_); }

  void set_up(const ddl_rehearsal& change) {
    session_->require("USE " + name_);
    session_->require("SET foreign_key_checks = 0");
    std::vector<table_name> others = change.others();
    copy(change.subject(), others);
    std::vector<table_name> not_needed;
    for (const table_name& each : others)
      copy(each, not_needed);
    session_->require("SET foreign_key_checks = 1"); // Without it, adding one would be online.
  }

private:
  void copy(const table_name& real, std::vector<table_name>& parents) {
    const row shown = session_->require("SHOW CREATE TABLE " + mysql_dialect().name_of(real)).at(0);
    session_->require(rehearsed_creation(shown[1].bytes(), real.database, name_, parents));
  }

  mysql_client* session_;
  std::string name_;
};

ddl_class cannot_tell(const server_answer& refusal) {
  return {.reason =
              fmt::format("the server refuses it: {} (error {})", refusal.message, refusal.code)};
}

/// MariaDB accepts INSTANT even for some changes that it then copies, so there the lock decides.
/// MySQL takes no LOCK with it.
server_answer try_unlocked(mysql_client& session, const ddl_rehearsal& change,
                           const std::string& algorithm) {
  constexpr unsigned wrong_usage = 1221;
  const server_answer answer =
      session.send(change.statement("ALGORITHM=" + algorithm + ", LOCK=NONE"));
  return answer.code == wrong_usage && algorithm == "instant"
             ? session.send(change.statement("ALGORITHM=INSTANT"))
             : answer;
}

/// A refused statement changes nothing, so one copy serves for all tries.
ddl_class probe_algorithms(mysql_client& session, const ddl_rehearsal& change) {
  const bool is_free = change.algorithm() == "default";
  const auto goes = [&](const std::string& algorithm) {
    return (is_free || change.algorithm() == algorithm) &&
           try_unlocked(session, change, algorithm).code == 0;
  };
  ddl_class otherwise{offline, {}, "", "the statement asks for a lock on writes"};
  if (!change.asks_for_lock()) {
    if (goes("instant"))
      return {online, {}, "instant", "it changes only the definition"};
    if (goes("inplace"))
      return {online, {}, "inplace", "it works in place, and lets writes go on"};
    const server_answer unlocked = try_unlocked(session, change, change.algorithm());
    if (unlocked.code == 0)
      return {online, {}, "", "the server takes it with LOCK=NONE"};
    constexpr std::array not_supported{1845U, 1846U};
    otherwise =
        std::ranges::count(not_supported, unlocked.code) > 0
            ? ddl_class{offline, {}, "", unlocked.message}
            : ddl_class{.reason =
                            "the server takes this change, but cannot be asked about its lock"};
  }
  const server_answer plain =
      session.send(change.statement(is_free ? "" : "ALGORITHM=" + change.algorithm()));
  return plain.code == 0 ? otherwise : cannot_tell(plain);
}

/// OceanBase does an offline change by filling a new table.
ddl_class probe_table_ids(mysql_client& session, const ddl_rehearsal& change,
                          const std::string& scratch) {
  const std::string query = "SELECT DISTINCT table_id FROM oceanbase.DBA_OB_TABLE_LOCATIONS WHERE "
                            "data_table_id IS NULL AND database_name = " +
                            mysql_literal(scratch) + " ORDER BY 1";
  const std::vector<row> before = session.require(query);
  if (const server_answer answer = session.send(change.statement("")); answer.code != 0)
    return cannot_tell(answer);
  if (before.empty())
    return {.reason = "the server shows no id for the table"};
  return session.require(query) == before ? ddl_class{online, {}, "", "the table keeps its id"}
                                          : ddl_class{offline, {}, "", "the table gets a new id"};
}

} // namespace

std::string_view to_string(ddl_class::kind given) {
  constexpr std::array names{"online", "offline", "unknown"};
  return names.at(static_cast<std::size_t>(given));
}

ddl_class classify_ddl(const endpoint& server, std::string_view sql, const std::string& database) {
  const std::string scratch = fmt::format("_penstock_probe_{:08x}", std::random_device{}());
  const ddl_rehearsal change{sql, database, scratch};
  mysql_client session{server, patience};
  const row version = session.require("SELECT VERSION(), @@version_comment").at(0);
  const mysql_flavour flavour = recognise_flavour(version[0].bytes(), version[1].bytes());

  ddl_class found{.reason = "TiDB shows no difference between the two"};
  if (flavour != mysql_flavour::tidb) {
    stage copies{session, scratch};
    copies.set_up(change);
    found = flavour == mysql_flavour::oceanbase ? probe_table_ids(session, change, scratch)
                                                : probe_algorithms(session, change);
  }
  found.table = change.subject();
  found.server_version = version[0].bytes();
  return found;
}

} // namespace penstock
