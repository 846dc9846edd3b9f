#include "connectors/mysql/mysql_checks.hpp"

#include "connectors/mysql/mysql_connection.hpp"
#include "connectors/mysql/mysql_dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace penstock {
namespace {

/// Preparing a statement checks its rights, roles included, and runs nothing.
bool is_allowed(connection& session, const std::string& text) {
  try {
    session.run({"PREPARE rights FROM " + mysql_literal(text)});
  } catch (const access_denied&) {
    return false;
  } catch (const failure&) { // Rights are checked before it matters that a table is absent.
    return true;
  } catch (const outage& wait) {
    if (wait.cause() != outage::kind::busy)
      throw;
  }
  return true;
}

void check_rights(connection& session, std::span<const table* const> written,
                  std::span<const table* const> created, std::vector<diagnostic>& problems) {
  const dialect& speech = mysql_dialect();
  std::map<std::string, std::set<std::string>> missing_by_database;
  const auto require = [&](const char* right, const table& on, const std::string& text) {
    if (!is_allowed(session, text))
      missing_by_database[on.name.database].insert(
          fmt::format("{} on {}", right, to_string(on.name)));
  };
  for (const table* target : written) {
    const std::string name = speech.name_of(target->name);
    const std::string key = speech.quote(target->columns[target->key().parts[0].column].name);
    require("SELECT", *target, "SELECT * FROM " + name);
    require("INSERT", *target, fmt::format("INSERT INTO {} ({}) VALUES (NULL)", name, key));
    require("UPDATE", *target, fmt::format("UPDATE {} SET {} = NULL", name, key));
    require("DELETE", *target, "DELETE FROM " + name);
  }
  for (const table* own : created)
    require("CREATE", *own, speech.creation(*own).back());

  for (const auto& [database, rights] : missing_by_database) {
    const bool is_own = !created.empty() && created.front()->name.database == database;
    problems.push_back({
        .what = fmt::format(
            "the user lacks {}{}", *rights.begin(),
            rights.size() > 1 ? fmt::format(", and {} more rights there", rights.size() - 1) : ""),
        .effect = "the job could not write",
        .fix = fmt::format("GRANT {}SELECT, INSERT, UPDATE, DELETE ON {}.* to the user; `check "
                           "--grants` prints all that it needs",
                           is_own ? "CREATE, " : "", speech.quote(database)),
    });
  }
}

void check_storage(connection& session, std::span<const table* const> written,
                   std::vector<diagnostic>& problems) {
  std::set<table_name> names;
  for (const table* target : written)
    names.insert(target->name);
  for (const row& found : session.run(
           {"SELECT t.table_schema, t.table_name, t.engine FROM information_schema.tables AS t "
            "JOIN information_schema.engines AS e ON e.engine = t.engine "
            "WHERE e.transactions = 'NO' AND t.table_schema NOT IN "
            "('mysql', 'sys', 'information_schema', 'performance_schema')"})) {
    const table_name name{std::string{found[0].bytes()}, std::string{found[1].bytes()}};
    if (names.contains(name))
      problems.push_back({
          .what = fmt::format("table {} uses {}, which has no transactions", to_string(name),
                              found[2].bytes()),
          .effect = "a crash or a refused row could leave half a write",
          .fix = "ALTER TABLE with ENGINE = InnoDB",
      });
  }
}

} // namespace

std::vector<diagnostic> check_mysql(connection& session, std::span<const table* const> written,
                                    std::span<const table* const> created) {
  std::vector<diagnostic> problems;
  check_rights(session, written, created, problems);
  check_storage(session, written, problems);
  if (!session.run({"SELECT 1 FROM DUAL WHERE @@read_only NOT IN ('0', 'OFF')"}).empty())
    problems.push_back({.what = "the server is read-only",
                        .effect = "unless this user is exempt, the job waits until that ends",
                        .fix = "point the URL at the primary",
                        .level = severity::warning});
  return problems;
}

} // namespace penstock
