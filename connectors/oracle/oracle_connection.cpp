#include "connectors/oracle/oracle_connection.hpp"

#include "connectors/odbc/odbc_link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr int default_port = 1521;
/// A write has no other limit on waiting for a lock.
constexpr std::chrono::seconds patience{120};

template <std::size_t Count>
bool is_among(const std::array<int, Count>& codes, int code) {
  return std::ranges::count(codes, code) > 0;
}

} // namespace

std::string oracle_settings(const endpoint& address) {
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  std::string place = fmt::format("{}{}:{}/{}", address.tls ? "tcps://" : "",
                                  is_ipv6 ? "[" + address.host + "]" : address.host,
                                  address.port.value_or(default_port), address.database);
  if (address.tls)
    place += "?ssl_server_dn_match=true" +
             (address.ca_file.empty() ? "" : "&wallet_location=" + address.ca_file.string());
  if ((place + address.user + address.password).find(';') != std::string::npos)
    throw failure{{address.location, "the URL or the password has a semicolon",
                   "nothing was changed",
                   "choose one without: Oracle's driver would end the value there"}};
  // Large objects and time limits are on. Failover is off: its new session would not be pinned.
  return fmt::format("DRIVER={};DBQ={};UID={};PWD={};LOB=T;QTO=T;FEN=F",
                     odbc_braced(address.driver), place, address.user, address.password);
}

std::unique_ptr<sql_link> oracle_connection::connect() {
  std::unique_ptr<sql_link> link;
  try {
    link = open_odbc_link(oracle_settings(address()), patience);
  } catch (const link_error& error) {
    require_odbc_driver(error, address().location);
    throw;
  }
  link->send({"ALTER SESSION SET TIME_ZONE = '+00:00'"});
  link->send({"ALTER SESSION SET ISOLATION_LEVEL = READ COMMITTED"});
  link->send({"ALTER SESSION SET CONSTRAINTS = IMMEDIATE"});
  link->send({"ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' NLS_CALENDAR = 'GREGORIAN' NLS_SORT "
              "= BINARY NLS_COMP = BINARY NLS_NCHAR_CONV_EXCP = TRUE"});

  // The client would put question marks in the place of what its character set lacks.
  if (link->send({R"(SELECT UNISTR('\00E9\D83D\DE00') FROM DUAL)"}).at(0)[0].bytes() !=
      "\u00E9\U0001F600")
    throw failure{{address().location, "Oracle's client does not use UTF-8",
                   "nothing was changed; it would alter text",
                   "start Penstock with NLS_LANG=.AL32UTF8"}};
  return link;
}

error_meaning oracle_connection::classify(const link_error& error) const {
  return classify_oracle_error(error.code, error.state);
}

error_meaning classify_oracle_error(int code, std::string_view sql_state) {
  // The session has ended; the instance is starting, stopping or read-only; the listener is away.
  constexpr std::array lost{18,    20,    22,    28,    31,    45,    378,   602,   603,
                            609,   1012,  1033,  1034,  1041,  1043,  1089,  1090,  1092,
                            1109,  2396,  3113,  3114,  3122,  3135,  12170, 12514, 12516,
                            12518, 12519, 12520, 12528, 12537, 12541, 12543, 12545, 12547,
                            12570, 12571, 16000, 25401, 25402, 25408};
  // NOWAIT, a deadlock, a cancelled call, an old snapshot, a locked definition, and WAIT.
  constexpr std::array busy{54, 60, 1013, 1555, 4020, 4021, 30006};
  // NULL; too large; no number, date or interval; CHECK; no character; no partition.
  constexpr std::array rejected{1400, 1407,  1426,  1438,  1461,  1722, 1830, 1839,
                                1841, 1843,  1847,  1850,  1851,  1852, 1867, 1873,
                                2290, 12713, 12899, 14300, 14400, 14402};
  constexpr std::array denied{1017, 1031, 1045, 28000, 28001};
  constexpr int first_of_a_trigger = 20'000;
  constexpr int last_of_a_trigger = 20'999;

  if (code == 1)
    return error_meaning::conflict;
  if (is_among(denied, code))
    return error_meaning::denied;
  if (is_among(lost, code) || sql_state.starts_with("08"))
    return error_meaning::lost;
  if (is_among(busy, code) || sql_state == "HYT00")
    return error_meaning::busy;
  return is_among(rejected, code) || (code >= first_of_a_trigger && code <= last_of_a_trigger)
             ? error_meaning::rejected
             : error_meaning::fatal;
}

} // namespace penstock
