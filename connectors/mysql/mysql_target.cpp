#include "connectors/mysql/mysql_target.hpp"

#include "connectors/mysql/mysql_checks.hpp"
#include "connectors/mysql/mysql_connection.hpp"
#include "connectors/mysql/mysql_dialect.hpp"
#include "connectors/mysql/mysql_gauges.hpp"
#include "connectors/mysql/mysql_grants.hpp"
#include "connectors/mysql/mysql_schema.hpp"
#include "connectors/mysql/mysql_surveyor.hpp"
#include "connectors/sql/sql_target.hpp"

namespace penstock {
namespace {

class mysql_engine final : public engine {
public:
  explicit mysql_engine(const endpoint& address) : session_{address}, user_{address.user} {}

  connection& session() override { return session_; }
  [[nodiscard]] const dialect& speech() const override { return mysql_dialect(); }
  [[nodiscard]] bool has_lanes() const override { return true; }
  table_surveyor& surveyor() override { return surveyor_; }

  bool ignores_case() override {
    return session_.run({"SELECT @@lower_case_table_names"}).at(0)[0].bytes() != "0";
  }

  std::vector<table_name> list_tables() override { return list_mysql_tables(session_); }

  std::vector<table_schema> describe(const std::set<table_name>& wanted) override {
    return describe_mysql_tables(session_, wanted);
  }

  std::vector<side_effect> side_effects() override { return list_mysql_side_effects(session_); }

  std::set<std::string> collations() override {
    std::set<std::string> names;
    for (const row& found :
         session_.run({"SELECT collation_name FROM information_schema.collations"}))
      names.emplace(found[0].bytes());
    return names;
  }

  std::vector<diagnostic> check(std::span<const table* const> written,
                                std::span<const table* const> created) override {
    return check_mysql(session_, written, created);
  }

  [[nodiscard]] std::vector<std::string> grants(std::span<const permission> needed) const override {
    return mysql_grants(user_, needed);
  }

  std::optional<std::int64_t> estimate_rows(const table_name& name) override {
    return estimate_mysql_rows(session_, name);
  }
  std::int64_t count_running_statements() override { return count_mysql_statements(session_); }
  std::optional<std::chrono::seconds> replica_lag() override { return mysql_replica_lag(session_); }

  log_position log_end() override { return mysql_log_end(session_); }
  std::vector<log_position> followed_logs() override { return mysql_followed_logs(session_); }
  std::uint64_t next_id(const table_name& name) override { return mysql_next_id(session_, name); }
  id_series generated_ids() override { return mysql_generated_ids(session_); }
  void raise_next_id(const table_name& name, std::uint64_t next) override {
    session_.run(
        {"ALTER TABLE " + speech().name_of(name) + " AUTO_INCREMENT = " + std::to_string(next)});
  }

  std::string untested_as() override {
    const mysql_flavour flavour = session_.flavour();
    return std::string{flavour == mysql_flavour::mysql ? "" : to_string(flavour)};
  }

private:
  mysql_connection session_;
  mysql_surveyor surveyor_{*this};
  std::string user_;
};

} // namespace

std::unique_ptr<target> open_mysql_target(const endpoint& address, const std::string& job_name) {
  if (address.host.empty())
    throw failure{{.where = address.location,
                   .what = "the URL has no host",
                   .effect = "nothing was written",
                   .fix = "write it as mysql://USER:PASSWORD@HOST:PORT"}};
  return make_sql_target(std::make_unique<mysql_engine>(address), address, job_name);
}

} // namespace penstock
