#include "tests/rig/database.hpp"

#include "config/url.hpp"
#include "connectors/mysql/mysql_connection.hpp"
#include "connectors/sqlite/sqlite_connection.hpp"

#include <fmt/core.h>

namespace penstock::test {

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

database::database(const std::string& engine)
    : name_{"t" + unique_name()},
      url_{engine == "sqlite" ? "sqlite:" + folder_.write("target.db", "").string()
                              : server(engine).value()} {
  if (!is_sqlite())
    mysql_connection{address()}.run({"CREATE DATABASE " + name_ + " CHARACTER SET utf8mb4"});
  session_ = connect();
}

database::~database() {
  if (is_sqlite())
    return;
  session_.reset();
  try {
    mysql_connection cleaner{address()};
    cleaner.run({"DROP DATABASE " + name_});
    for (const char* table :
         {"owners", "checkpoints", "held", "nodes", "jobs", "differences", "verified"})
      cleaner.run({fmt::format("DELETE FROM {} WHERE job LIKE '{}%'", own(table), name_)});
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
  auto session = std::make_unique<mysql_connection>(address());
  session->run({"USE " + name_});
  session->run({"SET wait_timeout = 3600, lock_wait_timeout = 60, foreign_key_checks = 1"});
  return session;
}

} // namespace penstock::test
