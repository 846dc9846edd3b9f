#include "connectors/oracle/oracle_target.hpp"

#include "connectors/oracle/oracle_connection.hpp"
#include "connectors/oracle/oracle_dialect.hpp"
#include "connectors/oracle/oracle_schema.hpp"
#include "connectors/oracle/oracle_sequences.hpp"
#include "connectors/oracle/oracle_surveyor.hpp"
#include "connectors/sql/sql_target.hpp"
#include "core/text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <array>

namespace penstock {
namespace {

/// A right is on one table, so a loop finds those that the globs match. An owner needs none.
std::string grant_for(const permission& needed, const std::string& user) {
  const auto like = [](const std::string& glob) {
    return oracle_literal(absl::StrReplaceAll(
               ascii_upper(glob),
               {{"!", "!!"}, {"_", "!_"}, {"%", "!%"}, {"*", "%"}, {"?", "_"}})) +
           " ESCAPE '!'";
  };
  constexpr std::array rights{"SELECT", "SELECT, INSERT, UPDATE, DELETE",
                              "SELECT, INSERT, UPDATE, DELETE, ALTER"};
  return fmt::format(
      R"(BEGIN FOR t IN (SELECT owner, table_name FROM ({}) WHERE owner <> {} AND UPPER(owner) LIKE {} AND UPPER(table_name) LIKE {}) LOOP )"
      R"(EXECUTE IMMEDIATE 'GRANT {} ON "' || t.owner || '"."' || t.table_name || {}; END LOOP; END;)",
      absl::StrReplaceAll(std::string{oracle_tables_query}, {{"\n", " "}}),
      oracle_literal(ascii_upper(user)), like(needed.on.database), like(needed.on.table),
      rights.at(static_cast<std::size_t>(needed.up_to)),
      oracle_literal("\" TO " + oracle_dialect().quote(ascii_upper(user))));
}

class oracle_engine final : public engine {
public:
  explicit oracle_engine(const endpoint& address) : session_{address}, user_{address.user} {}

  connection& session() override { return session_; }
  [[nodiscard]] const dialect& speech() const override { return oracle_dialect(); }
  [[nodiscard]] bool has_lanes() const override { return true; }
  table_surveyor& surveyor() override { return surveyor_; }
  /// So that `shop.orders` finds SHOP.ORDERS, as it would in SQL.
  bool ignores_case() override { return true; }
  std::string untested_as() override { return "Oracle"; }

  std::vector<table_name> list_tables() override { return list_oracle_tables(session_); }
  std::vector<table_schema> describe(const std::set<table_name>& wanted) override {
    return describe_oracle_tables(session_, wanted);
  }
  std::vector<side_effect> side_effects() override { return list_oracle_side_effects(session_); }
  std::vector<diagnostic> check(std::span<const table* const> written,
                                std::span<const table* const>) override {
    return check_oracle(session_, written);
  }

  [[nodiscard]] std::vector<std::string> grants(std::span<const permission> needed) const override {
    std::vector<std::string> statements;
    statements.reserve(needed.size());
    for (const permission& each : needed)
      statements.push_back(grant_for(each, user_));
    return statements;
  }

  std::optional<std::int64_t> estimate_rows(const table_name& name) override {
    const auto found = session_.run({fmt::format(
        "SELECT TO_CHAR(num_rows) FROM all_tables WHERE owner = {} AND table_name = {}",
        oracle_literal(name.database), oracle_literal(name.table))});
    return found.empty() ? 0 : parse_number<std::int64_t>(found[0][0].bytes()).value_or(0);
  }

  std::int64_t count_running_statements() override {
    const auto found = session_.run(
        {"SELECT TO_CHAR(COUNT(*) - 1) FROM v$session WHERE status = 'ACTIVE' AND type = 'USER'"});
    return parse_number<std::int64_t>(found.at(0)[0].bytes()).value();
  }

  std::optional<std::chrono::seconds> replica_lag() override { refuse_replicas(); }
  log_position log_end() override { refuse_replicas(); }

  /// It only tells that this is a standby.
  std::vector<log_position> followed_logs() override {
    const bool is_primary =
        session_.run({"SELECT SYS_CONTEXT('USERENV', 'DATABASE_ROLE') FROM DUAL"})
            .at(0)[0]
            .bytes() == "PRIMARY";
    return std::vector<log_position>(is_primary ? 0 : 1);
  }

  std::uint64_t next_id(const table_name& name) override { return sequence(name).next_id(); }
  id_series generated_ids_of(const table_name& name) override {
    return sequence(name).generated_ids();
  }
  std::uint64_t lowest_free_id(const table_name& name) override {
    return sequence(name).lowest_free_id();
  }
  void raise_next_id(const table_name& name, std::uint64_t next) override {
    sequence(name).raise(next);
  }

private:
  [[noreturn]] static void refuse_replicas() {
    throw failure{{.what = "Penstock cannot tell how far an Oracle standby has come",
                   .effect = "nothing is read from it",
                   .fix = "remove `replica` and `replicas`"}};
  }

  oracle_sequence sequence(const table_name& of) { return {session_, of}; }

  oracle_connection session_;
  oracle_surveyor surveyor_{*this};
  std::string user_;
};

} // namespace

std::unique_ptr<target> open_oracle_target(const endpoint& address, const std::string& job_name) {
  if (address.driver.empty() || address.user.empty())
    throw failure{{address.location, "the URL lacks the user or the ODBC driver",
                   "nothing was written",
                   "write it as oracle://USER:PASSWORD@HOST:PORT/SERVICE?driver=NAME, with the "
                   "name from odbcinst.ini"}};
  return make_sql_target(std::make_unique<oracle_engine>(address), address, job_name);
}

} // namespace penstock
