#include "connectors/mysql/mysql_connection.hpp"

#include "connectors/mysql/mysql_dialect.hpp"
#include "connectors/mysql/mysql_errors.hpp"
#include "core/text.hpp"

#include <cppconn/connection.h>
#include <cppconn/driver.h>
#include <cppconn/exception.h>
#include <cppconn/resultset.h>
#include <cppconn/statement.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace penstock {
namespace {

constexpr int connect_seconds = 10;
constexpr int reply_seconds = 120;
constexpr int lock_wait_seconds = 5;
/// After this the server drops a silent client, and with it the locks of a frozen node.
constexpr int silence_seconds = 20;

/// The library's own call is not safe between threads.
sql::Driver& driver() {
  static sql::Driver* const instance = get_driver_instance();
  return *instance;
}

sql::ConnectOptionsMap options_for(const endpoint& address) {
  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  sql::ConnectOptionsMap options;
  options["hostName"] =
      sql::SQLString{fmt::format("tcp://{}:{}", is_ipv6 ? "[" + address.host + "]" : address.host,
                                 address.port.value_or(default_mysql_port(address.scheme)))};
  options["userName"] = sql::SQLString{address.user};
  options["password"] = sql::SQLString{address.password};
  options["OPT_CHARSET_NAME"] = sql::SQLString{"utf8mb4"};
  options["OPT_CONNECT_TIMEOUT"] = connect_seconds;
  options["OPT_READ_TIMEOUT"] = reply_seconds;
  options["OPT_WRITE_TIMEOUT"] = reply_seconds;
  options["OPT_RECONNECT"] = false;
  options["OPT_LOCAL_INFILE"] = 0;
  // Only with both does the library check the chain and the host, and refuse clear text.
  options["sslVerify"] = address.tls;
  if (address.tls)
    options["sslCA"] = sql::SQLString{address.authorities()};
  return options;
}

std::vector<row> read_all(sql::ResultSet& result, std::span<const std::string_view> only) {
  std::vector<unsigned> places;
  for (unsigned place = 1; place <= result.getMetaData()->getColumnCount(); ++place)
    if (only.empty() ||
        std::ranges::count(only, result.getMetaData()->getColumnLabel(place).asStdString()) > 0)
      places.push_back(place);
  const std::size_t width = places.size();
  std::vector<sql::SQLString> texts(width);
  std::vector<value> cells(width);
  std::vector<row> rows;
  while (result.next()) {
    for (std::size_t index = 0; index < width; ++index) {
      texts[index] = result.getString(places[index]);
      cells[index] = result.wasNull() ? value::null() : value{texts[index].asStdString()};
    }
    rows.emplace_back(cells);
  }
  return rows;
}

/// A lock's name has at most 64 characters.
std::string turn_name(const table_name& name) {
  return fmt::format("CONCAT('penstock:', CRC32({}))", mysql_literal(to_string(name)));
}

std::string release_of(const std::string& turn) {
  return "DO RELEASE_LOCK(" + turn + ")";
}

} // namespace

mysql_connection::mysql_connection(endpoint address) : address_{std::move(address)} {}

mysql_connection::~mysql_connection() = default;

std::vector<row> mysql_connection::run(const statement& sql) {
  try {
    if (!link_)
      connect();
    // The server would hang up instead, which looks like an outage.
    if (sql.text.size() >= max_statement_bytes_) {
      const std::string what = "a row is too large for the server's max_allowed_packet";
      throw refused_statement{{.where = address_.location,
                               .what = what,
                               .effect = "the job stops; its checkpoints stay before the row",
                               .fix = "raise max_allowed_packet, then run again"},
                              {.detail = what}};
    }
    return send(sql.text);
  } catch (const sql::SQLException& error) {
    raise(error);
  }
}

std::vector<row> mysql_connection::run_for_columns(const std::string& sql,
                                                   std::span<const std::string_view> names) {
  try {
    if (!link_)
      connect();
    return send(sql, names);
  } catch (const sql::SQLException& error) {
    raise(error);
  }
}

void mysql_connection::begin(std::span<const table* const> turns) {
  try {
    for (const table* target : turns)
      take_turn(target->name);
    run({"START TRANSACTION"});
  } catch (...) {
    rollback();
    throw;
  }
}

void mysql_connection::commit() {
  run({"COMMIT"});
  for (const std::string& name : std::exchange(turns_, {}))
    run({release_of(name)});
}

void mysql_connection::rollback() noexcept {
  if (!link_)
    return;
  try {
    send("ROLLBACK");
    for (const std::string& name : std::exchange(turns_, {}))
      send(release_of(name));
  } catch (const std::exception&) {
    // Closing rolls back too. The next statement then fails, and so reports the loss.
    link_->close();
  }
}

mysql_flavour mysql_connection::flavour() {
  if (!flavour_)
    run({"SELECT 1"});
  return flavour_.value();
}

// The URL can ask for the portable statements from any server, which is how they are tested.
session_traits mysql_connection::traits() {
  if (address_.scheme != "tidb" && address_.scheme != "oceanbase" &&
      flavour() == mysql_flavour::mysql)
    return {};
  return {
      .has_upsert = false, .has_shared_locks = false, .has_fair_locks = false, .has_turns = false};
}

// Each server reads its own comment.
void mysql_connection::limit_time(std::optional<std::chrono::milliseconds> most) {
  if (flavour() == mysql_flavour::oceanbase) {
    // It counts microseconds, and its own default is shorter than the session's.
    run({fmt::format("SET ob_query_timeout = {}",
                     most.value_or(std::chrono::minutes{2}).count() * 1000)});
    return;
  }
  const std::string milliseconds = most ? std::to_string(most->count()) : "DEFAULT";
  run({fmt::format("SET /*M! max_statement_time = {} */ /*!50708 max_execution_time = {} */",
                   most ? milliseconds + " / 1000" : milliseconds, milliseconds)});
}

void mysql_connection::pin_session() {
  const row version = send("SELECT VERSION(), @@version_comment").at(0);
  const mysql_flavour found = recognise_flavour(version[0].bytes(), version[1].bytes());
  send("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
  send("SET NAMES utf8mb4, time_zone = '+00:00', autocommit = 1, foreign_key_checks = 0, "
       "sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'");

  std::vector<std::string> settings{"completion_type = 0", "unique_checks = 1",
                                    "sql_safe_updates = 0", "sql_auto_is_null = 0",
                                    "sql_select_limit = 18446744073709551615"};
  for (const char* name : {"innodb_lock_wait_timeout", "lock_wait_timeout"})
    settings.push_back(fmt::format("{} = {}", name, lock_wait_seconds));
  for (const char* name : {"wait_timeout", "net_read_timeout", "net_write_timeout"})
    settings.push_back(fmt::format("{} = {}", name, silence_seconds));
  if (found == mysql_flavour::mysql) {
    send(fmt::format("SET {}", fmt::join(settings, ", ")));
  } else {
    for (const std::string& each : settings)
      set_if_known(each);
    for (const std::string_view each : own_settings(found))
      set_if_known(each);
  }
  flavour_ = found;
}

void mysql_connection::set_if_known(std::string_view setting) {
  // Its name, scope, value, type or use.
  constexpr std::array not_for_this_server{1193, 1229, 1231, 1232, 1235};
  try {
    send(fmt::format("SET {}", setting));
  } catch (const sql::SQLException& error) {
    if (std::ranges::count(not_for_this_server, error.getErrorCode()) == 0)
      throw;
  }
}

void mysql_connection::connect() {
  turns_.clear();
  sql::ConnectOptionsMap options = options_for(address_);
  link_.reset(driver().connect(options));
  try {
    pin_session();
    const std::vector<row> limit = send("SELECT @@max_allowed_packet - 1024");
    max_statement_bytes_ = parse_number<std::size_t>(limit.at(0)[0].bytes()).value();
  } catch (...) {
    link_.reset(); // A session that is not pinned must never be used.
    throw;
  }
}

std::vector<row> mysql_connection::send(const std::string& text,
                                        std::span<const std::string_view> only) {
  const std::unique_ptr<sql::Statement> request{link_->createStatement()};
  if (!request->execute(text))
    return {};
  // Buffered: a streamed result ends early without an error.
  const std::unique_ptr<sql::ResultSet> result{request->getResultSet()};
  return read_all(*result, only);
}

void mysql_connection::take_turn(const table_name& table) {
  std::string name = turn_name(table);
  const auto answer = run({fmt::format("SELECT GET_LOCK({}, {})", name, lock_wait_seconds)});
  if (answer.at(0)[0].bytes() != "1") // Going on without it would only add to the crowd.
    throw outage{outage::kind::busy,
                 fmt::format("another writer of {} is waiting", to_string(table))};
  turns_.push_back(std::move(name)); // Only now: connecting forgets the old session's turns.
}

void mysql_connection::raise(const sql::SQLException& error) {
  const int code = error.getErrorCode();
  const std::string words = fmt::format("{} (error {})", error.what(), code);
  const error_meaning kind = link_ && link_->isClosed()
                                 ? error_meaning::lost
                                 : classify_mysql_error(code, error.getSQLState(),
                                                        flavour_.value_or(mysql_flavour::mysql));
  diagnostic problem{.where = address_.location,
                     .what = fmt::format("the server says: {} (error {})",
                                         without_values(code, error.what()), code),
                     .effect = "the work stops here, and no row that is left counts as done",
                     .fix = "correct that on the server, then run again"};

  switch (kind) {
  case error_meaning::lost:
    link_.reset();
    throw outage{outage::kind::disconnected, words};
  case error_meaning::busy:
    throw outage{outage::kind::busy, words};
  case error_meaning::conflict:
    throw refused_statement{problem,
                            {hold_reason::conflict, "another row has one of its unique values"}};
  case error_meaning::rejected:
    throw refused_statement{problem, {hold_reason::rejected, words}};
  case error_meaning::denied:
    problem.fix = "correct the user and password, or grant the right";
    throw access_denied{problem};
  default:
    throw failure{problem};
  }
}

} // namespace penstock
