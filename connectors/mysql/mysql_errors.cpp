#include "connectors/mysql/mysql_errors.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace penstock {

namespace {

std::optional<error_meaning> classify_for_tidb(int code) {
  switch (code) {
  case 8002: // A locking read met a write conflict.
  case 8005: // Write conflict, within one server.
  case 8022: // The commit failed, and may be tried again.
  case 8028: // The schema has changed.
  case 8055: // The snapshot has been collected.
  case 8229: // The transaction outlived its locks.
  case 8252: // The resource group has used up its quota.
  case 9006: // The snapshot has been collected.
  case 9007: // Write conflict.
  case 9008: // Too many requests to TiKV.
    return error_meaning::busy;
  case 8027:                    // This server's schema is out of date.
  case 8120:                    // PD gives no timestamp.
  case 9001:                    // PD timed out.
  case 9002:                    // TiKV timed out.
  case 9003:                    // TiKV is busy.
  case 9004:                    // Resolving a lock timed out.
  case 9005:                    // A region is unavailable.
    return error_meaning::lost; // At a commit, its result is not known.
  case 8025:                    // The row is larger than an entry may be.
    return error_meaning::rejected;
  default:
    return std::nullopt;
  }
}

std::optional<error_meaning> classify_for_oceanbase(int code) {
  switch (code) {
  case 4013: // The tenant is out of memory.
  case 4030: // The same, for rows that are yet to be flushed.
  case 4138: // The snapshot has been collected.
  case 6002: // The transaction was rolled back.
  case 6005: // A row lock is in conflict.
  case 6235: // It cannot be serialised.
    return error_meaning::busy;
  case 4012: // A statement or a commit timed out.
  case 4038: // This replica no longer leads.
  case 4209: // A partition has no leader.
  case 4283: // The timestamp service is not ready.
  case 4653: // A partition's place is not known.
  case 4654: // Nor is its leader's.
  case 8001: // The server is starting.
  case 8002: // The server is stopping.
    return error_meaning::lost;
  case 4031: // An unknown object, and not MySQL's idle client.
    return error_meaning::fatal;
  default:
    return std::nullopt;
  }
}

} // namespace

error_meaning classify_mysql_error(int code, std::string_view sql_state, mysql_flavour flavour) {
  // Their numbers mean other things to MySQL.
  if (flavour != mysql_flavour::mysql)
    if (const auto own =
            flavour == mysql_flavour::tidb ? classify_for_tidb(code) : classify_for_oceanbase(code))
      return *own;

  switch (code) {
  case 1203: // Too many connections for this user.
  case 1290: // Read only, as a demoted primary is.
  case 1792: // Read-only transaction.
  case 1836: // Read-only mode.
  case 1927: // Connection killed.
  case 2002: // Cannot connect.
  case 2003: // Cannot connect.
  case 2005: // Unknown host.
  case 2006: // Server has gone away.
  case 2013: // Connection lost.
  case 2026: // TLS failed, as it does when the connection is cut.
  case 2055: // Connection lost.
  case 4031: // Idle for too long.
    return error_meaning::lost;
  case 1205: // Lock wait.
  case 1213: // Deadlock.
  case 1317: // Query killed.
  case 3058: // Deadlock over GET_LOCK.
    return error_meaning::busy;
  case 1062: // Duplicate entry.
  case 1242: // The upsert's guard.
  case 1586: // Duplicate entry.
    return error_meaning::conflict;
  case 1118: // Row too large.
  case 1265: // Data truncated.
  case 1300: // Invalid characters.
  case 1364: // No default value.
  case 1366: // Incorrect value.
  case 1411: // Incorrect value for a function.
  case 1526: // No partition for the value.
  case 1644: // SIGNAL, from a trigger.
  case 3643: // Another SRID.
  case 3751: // Truncated for an expression index.
  case 3819: // CHECK.
  case 3854: // Not in the column's charset.
  case 3988: // Not in the column's charset.
    return error_meaning::rejected;
  case 1044: // To a database.
  case 1045: // The login.
  case 1142: // To a table.
  case 1143: // To a column.
  case 1698: // The login.
    return error_meaning::denied;
  default:
    break;
  }
  if (sql_state.starts_with("08"))
    return error_meaning::lost;
  // The standard's classes for bad data and for broken constraints.
  const bool about_values = sql_state.starts_with("22") || sql_state.starts_with("23");
  return about_values ? error_meaning::rejected : error_meaning::fatal;
}

std::string without_values(int code, std::string_view message) {
  constexpr std::array absent_names{1049, 1054, 1146}; // A database, a column, a table.
  const auto first = message.find('\'');
  if (first == std::string_view::npos || std::ranges::count(absent_names, code) > 0 ||
      classify_mysql_error(code, "") == error_meaning::denied)
    return std::string{message};
  // To the end, since a long message is cut within its quotation.
  return std::string{message.substr(0, first)} + "...";
}

} // namespace penstock
