#pragma once

#include "config/job.hpp"
#include "connectors/sql/connection.hpp"
#include "tests/support/surroundings.hpp"

#include <memory>
#include <string>
#include <vector>

namespace penstock::test {

using lines = std::vector<std::string>;

/// Those of "sqlite", "mariadb" and "mysql" that this machine has. The rest are named as skipped.
[[nodiscard]] lines engines();
/// The same, without SQLite.
[[nodiscard]] lines server_engines();
/// "postgresql", and "odbc", which is the same server through its ODBC driver.
[[nodiscard]] lines postgresql_engines();
/// All of these, and "portable": MySQL under the statements that TiDB and OceanBase get.
[[nodiscard]] lines contract_engines();
/// The same, without SQLite.
[[nodiscard]] lines contract_servers();

/// A new, empty database on a real engine. It is removed at the end of the scope, together with the
/// records of the job that has its name. On PostgreSQL it is a schema.
class database {
public:
  /// In place of an engine, it takes the URL of a server too.
  explicit database(const std::string& engine);
  database(const database&) = delete;
  database& operator=(const database&) = delete;
  ~database();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] endpoint address() const;
  [[nodiscard]] bool is_sqlite() const { return url_.starts_with("sqlite:"); }
  [[nodiscard]] bool is_postgresql() const { return url_.starts_with("postgresql:"); }
  /// How SQL names one of Penstock's own tables here.
  [[nodiscard]] std::string own(const std::string& table) const;

  /// Returns a line for each row, as `1|zed|NULL`.
  lines run(const std::string& sql);
  /// After the server was restarted.
  void reconnect() { session_ = connect(); }
  /// Another session, in this database. It never goes through ODBC.
  [[nodiscard]] std::unique_ptr<connection> connect() const;

private:
  scratch_folder folder_;
  std::string name_;
  std::string url_;
  std::unique_ptr<connection> session_;
};

} // namespace penstock::test
