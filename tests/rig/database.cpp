#include "tests/rig/database.hpp"

#include "config/url.hpp"
#include "connectors/mysql/mysql_connection.hpp"
#include "connectors/postgresql/postgresql_connection.hpp"
#include "connectors/sqlite/sqlite_connection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace penstock::test {
namespace {

std::string url_of(const std::string& engine) {
  if (engine == "odbc")
    return server("postgresql").value() + "?driver=PostgreSQL%20ANSI";
  if (engine == "portable")
    return server("mysql").value().replace(0, std::string_view{"mysql"}.size(), "tidb");
  return engine.find(':') == std::string::npos ? server(engine).value() : engine;
}

std::unique_ptr<connection> connect_natively(endpoint server) {
  server.driver.clear();
  if (server.scheme == "postgresql")
    return std::make_unique<postgresql_connection>(std::move(server));
  return std::make_unique<mysql_connection>(std::move(server));
}

} // namespace

lines server_engines() {
  lines present;
  for (const char* engine : {"mariadb", "mysql"})
    if (server(engine))
      present.emplace_back(engine);
  return present;
}

lines engines() {
  lines present = server_engines();
  present.insert(present.begin(), "sqlite");
  return present;
}

lines postgresql_engines() {
  return server("postgresql") ? lines{"postgresql", "odbc"} : lines{};
}

lines contract_servers() {
  lines present = server_engines();
  if (std::ranges::count(present, "mysql") > 0)
    present.emplace_back("portable");
  std::ranges::copy(postgresql_engines(), std::back_inserter(present));
  return present;
}

lines contract_engines() {
  lines present = contract_servers();
  present.insert(present.begin(), "sqlite");
  return present;
}

database::database(const std::string& engine)
    : name_{"t" + unique_name()},
      url_{engine == "sqlite" ? "sqlite:" + folder_.write("target.db", "").string()
                              : url_of(engine)} {
  if (!is_sqlite())
    connect_natively(address())->run(
        {"CREATE SCHEMA " + name_ + (is_postgresql() ? "" : " CHARACTER SET utf8mb4")});
  session_ = connect();
}

database::~database() {
  if (is_sqlite())
    return;
  session_.reset();
  try {
    const auto cleaner = connect_natively(address());
    cleaner->run({"DROP SCHEMA " + name_ + (is_postgresql() ? " CASCADE" : "")});
    for (const char* table :
         {"owners", "checkpoints", "held", "nodes", "jobs", "differences", "verified"})
      cleaner->run({fmt::format("DELETE FROM {} WHERE job LIKE '{}%'", own(table), name_)});
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): no job may have run here yet.
  }
}

endpoint database::address() const {
  return parse_url(url_, folder_.path());
}

std::string database::own(const std::string& table) const {
  return (is_sqlite() ? "_penstock_" : "_penstock.") + table;
}

lines database::run(const std::string& sql) {
  lines found;
  for (const row& cells : session_->run({sql})) {
    std::string& line = found.emplace_back();
    separator bar{"|"};
    for (std::size_t index = 0; index < cells.size(); ++index)
      line.append(bar()).append(cells[index].is_null() ? "NULL" : cells[index].bytes());
  }
  return found;
}

std::unique_ptr<connection> database::connect() const {
  if (is_sqlite())
    return std::make_unique<sqlite_connection>(address());
  auto session = connect_natively(address());
  if (is_postgresql()) {
    for (const std::string& setting :
         lines{"search_path = " + name_ + ", public", "session_replication_role = origin",
               "lock_timeout = '60s'", "idle_in_transaction_session_timeout = 0"})
      session->run({"SET " + setting});
    return session;
  }
  session->run({"USE " + name_});
  session->run({"SET wait_timeout = 3600, lock_wait_timeout = 60, foreign_key_checks = 1"});
  return session;
}

} // namespace penstock::test
