#include "connectors/postgresql/postgresql_connection.hpp"

#include "connectors/odbc/odbc_link.hpp"
#include "connectors/postgresql/libpq_link.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr int default_port = 5432;

constexpr auto pinned = std::to_array<std::pair<const char*, const char*>>({
    {"client_encoding", "UTF8"},
    {"standard_conforming_strings", "on"},
    {"TimeZone", "UTC"},
    {"DateStyle", "ISO, YMD"},
    {"IntervalStyle", "iso_8601"},
    {"extra_float_digits", "3"},
    {"bytea_output", "hex"},
    {"lc_monetary", "C"},
    {"default_transaction_isolation", "read committed"},
    {"row_security", "off"}, // A policy then raises an error, and hides no row.
    {"jit", "off"},
    {"statement_timeout", "0"},
    {"lock_timeout", "5s"},
    // These two free the locks of a frozen node.
    {"idle_in_transaction_session_timeout", "20s"},
    {"tcp_user_timeout", "20s"},
    // A machine that vanishes halfway through sending a statement leaves no idle transaction.
    {"tcp_keepalives_idle", "10s"},
    {"tcp_keepalives_interval", "5s"},
});

/// `check` says what it means if the user may not.
constexpr const char* foreign_keys_off = "DO $$ BEGIN SET session_replication_role = replica; "
                                         "EXCEPTION WHEN insufficient_privilege THEN NULL; END $$";

std::map<std::string, std::string> settings_for(const endpoint& address) {
  std::map<std::string, std::string> settings{
      {"host", address.host},         {"port", std::to_string(address.port.value_or(default_port))},
      {"dbname", address.database},   {"user", address.user},
      {"password", address.password}, {"sslmode", address.tls ? "verify-full" : "disable"},
      {"gssencmode", "disable"},      {"application_name", "penstock"},
      {"connect_timeout", "10"},      {"keepalives_idle", "30"},
      {"tcp_user_timeout", "120000"}};
  if (address.tls)
    settings["sslrootcert"] = address.authorities();
  return settings;
}

std::string odbc_settings_for(const endpoint& address) {
  const std::map<std::string, std::string> settings = settings_for(address);
  std::string passed_on;
  for (const auto& [key, text] : settings)
    passed_on +=
        fmt::format("{}='{}' ", key, absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"'", "\\'"}}));
  // The protocol's ending leaves savepoints to Penstock. Debian turns on a log that has every row.
  return fmt::format("DRIVER={};Port={};SSLmode={};Protocol=7.4-0;CommLog=0;Debug=0;"
                     "ByteaAsLongVarBinary=1;LFConversion=0;UseServerSidePrepare=0;pqopt={}",
                     odbc_braced(address.driver), settings.at("port"), settings.at("sslmode"),
                     odbc_braced(passed_on));
}

/// Neither library gives the server's code for a login that fails.
bool is_refused_login(std::string_view message) {
  constexpr std::array words{"authentication failed",   "no password supplied",
                             "does not exist",          "pg_hba.conf",
                             "not permitted to log in", "permission denied"};
  return std::ranges::any_of(
      words, [&](const char* each) { return message.find(each) != std::string_view::npos; });
}

statement turn_lock(const table& target, std::string_view ending) {
  const std::string name = "penstock:" + to_string(target.name);
  return {fmt::format("SELECT pg_advisory_xact_lock{}({})", ending,
                      XXH3_64bits(name.data(), name.size()) >> 1U)};
}

} // namespace

std::unique_ptr<sql_link> postgresql_connection::connect() {
  std::unique_ptr<sql_link> link;
  try {
    link = address().driver.empty() ? open_libpq_link(settings_for(address()))
                                    : open_odbc_link(odbc_settings_for(address()), std::nullopt);
  } catch (const link_error& error) {
    require_odbc_driver(error, address().location);
    throw link_error{error.what(), is_refused_login(error.what()) ? "28000" : "08001"};
  }
  statement pins{"SELECT "};
  separator comma{", "};
  for (const auto& [name, setting] : pinned)
    pins << comma() << fmt::format("set_config('{}', '{}', false)", name, setting);
  link->send(pins);
  link->send({foreign_keys_off});
  return link;
}

void postgresql_connection::enter(std::span<const table* const> turns) {
  run({"SET CONSTRAINTS ALL IMMEDIATE"}); // Or it would be the commit that is refused.
  for (const table* target : turns)
    run(turn_lock(*target, ""));
}

void postgresql_connection::share_turn(const table& target) {
  run(turn_lock(target, "_shared"));
}

void postgresql_connection::limit_time(std::optional<std::chrono::milliseconds> most) {
  if (is_in_transaction())
    run({fmt::format("SET LOCAL statement_timeout = {}", most ? most->count() : 0)});
}

error_meaning postgresql_connection::classify(const link_error& error) const {
  using enum error_meaning;
  if (error.state ==
      "HY000") // The ODBC driver's, when libpq fails and the server has said nothing.
    return lost;
  // The first that starts the state counts.
  constexpr auto meanings = std::to_array<std::pair<std::string_view, error_meaning>>({
      {"08", lost},        {"25006", lost},     // Read only, as a demoted primary is.
      {"25P03", lost},                          // Idle for too long.
      {"53300", lost},                          // Too many connections.
      {"57P", lost},                            // Stopping, starting, or killed.
      {"40003", lost},                          // The result of a commit is not known.
      {"40", busy},        {"55P03", busy},     // Lock wait.
      {"57014", busy},                          // Cancelled.
      {"21000", conflict},                      // The upsert's guard.
      {"23505", conflict}, {"23P01", conflict}, // Exclusion.
      {"42P06", conflict},                      // These three: another node has just created it.
      {"42P07", conflict}, {"42710", conflict}, {"22", rejected},
      {"23", rejected},    {"54000", rejected}, // Too large for an index.
      {"P0001", rejected},                      // RAISE, from a trigger.
      {"28", denied},      {"42501", denied},
  });
  for (const auto& [start, meaning] : meanings)
    if (error.state.starts_with(start))
      return meaning;
  return fatal;
}

} // namespace penstock
