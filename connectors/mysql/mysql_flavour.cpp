#include "connectors/mysql/mysql_flavour.hpp"

#include "core/text.hpp"

#include <array>

namespace penstock {
namespace {

// An optimistic transaction locks nothing, and a late check would refuse the commit, not the row.
constexpr auto tidb_settings = std::to_array<std::string_view>(
    {"tidb_txn_mode = 'pessimistic'", "tidb_constraint_check_in_place_pessimistic = 1",
     "tidb_idle_transaction_timeout = 20"});

// Times are in microseconds. By default a query may take only ten seconds; the idle limit is the
// lowest allowed. The limit on rows is signed, so MySQL's highest is out of range.
constexpr auto oceanbase_settings = std::to_array<std::string_view>(
    {"ob_query_timeout = 120000000", "ob_trx_lock_timeout = 5000000",
     "ob_trx_idle_timeout = 100000000", "ob_read_consistency = 'STRONG'",
     "sql_select_limit = 9223372036854775807"});

} // namespace

mysql_flavour recognise_flavour(std::string_view version, std::string_view comment) {
  const std::string words = ascii_lower(version) + ascii_lower(comment);
  if (words.find("tidb") != std::string::npos)
    return mysql_flavour::tidb;
  return words.find("oceanbase") != std::string::npos ? mysql_flavour::oceanbase
                                                      : mysql_flavour::mysql;
}

std::string_view to_string(mysql_flavour flavour) {
  constexpr std::array<std::string_view, 3> names{"MySQL", "TiDB", "OceanBase"};
  return names.at(static_cast<std::size_t>(flavour));
}

bool speaks_mysql(std::string_view scheme) {
  return scheme == "mysql" || scheme == "mariadb" || scheme == "tidb" || scheme == "oceanbase";
}

std::uint16_t default_mysql_port(std::string_view scheme) {
  if (scheme == "tidb")
    return 4000;
  return scheme == "oceanbase" ? 2881 : 3306;
}

std::span<const std::string_view> own_settings(mysql_flavour flavour) {
  if (flavour == mysql_flavour::tidb)
    return tidb_settings;
  return flavour == mysql_flavour::oceanbase ? oceanbase_settings
                                             : std::span<const std::string_view>{};
}

} // namespace penstock
