#include "connectors/postgresql/postgresql_target.hpp"

#include "connectors/postgresql/postgresql_checks.hpp"
#include "connectors/postgresql/postgresql_connection.hpp"
#include "connectors/postgresql/postgresql_dialect.hpp"
#include "connectors/postgresql/postgresql_schema.hpp"
#include "connectors/postgresql/postgresql_sequences.hpp"
#include "connectors/postgresql/postgresql_surveyor.hpp"
#include "connectors/sql/sql_target.hpp"
#include "core/text.hpp"

namespace penstock {
namespace {

class postgresql_engine final : public engine {
public:
  explicit postgresql_engine(const endpoint& address)
      : session_{address},
        speech_{&postgresql_dialect(address.driver.empty() ? row_binding::arrays
                                                           : row_binding::repetitions)},
        user_{address.user} {}

  connection& session() override { return session_; }
  [[nodiscard]] const dialect& speech() const override { return *speech_; }
  [[nodiscard]] bool has_lanes() const override { return true; }
  table_surveyor& surveyor() override { return surveyor_; }
  bool ignores_case() override { return false; }

  std::vector<table_name> list_tables() override { return list_postgresql_tables(session_); }
  std::vector<table_schema> describe(const std::set<table_name>& wanted) override {
    return describe_postgresql_tables(session_, wanted);
  }
  std::vector<side_effect> side_effects() override {
    return list_postgresql_side_effects(session_);
  }

  std::vector<diagnostic> check(std::span<const table* const> written,
                                std::span<const table* const> created) override {
    return check_postgresql(session_, written, created);
  }
  [[nodiscard]] std::vector<std::string> grants(std::span<const permission> needed) const override {
    return postgresql_grants(user_, needed);
  }

  std::optional<std::int64_t> estimate_rows(const table_name& name) override {
    return ask_number("SELECT greatest(reltuples, 0)::bigint FROM pg_class WHERE oid = " +
                      postgresql_oid(name));
  }

  std::int64_t count_running_statements() override {
    return ask_number("SELECT count(*) - 1 FROM pg_stat_activity WHERE state = 'active' AND "
                      "backend_type = 'client backend'")
        .value();
  }

  std::optional<std::chrono::seconds> replica_lag() override {
    if (!is_replica())
      throw failure{{.what = "a server under `replicas` is not a replica",
                     .effect = "its lag cannot be watched, so nothing is compared",
                     .fix = "correct its URL, or remove it"}};
    // Beside an idle primary, the last transaction grows old without any lag.
    const auto lag = ask_number(R"(
        SELECT CASE WHEN NOT EXISTS (SELECT FROM pg_stat_wal_receiver) THEN NULL
          WHEN pg_last_wal_receive_lsn() <= pg_last_wal_replay_lsn() THEN 0
          ELSE extract(epoch FROM now() - pg_last_xact_replay_timestamp())::bigint END)");
    return lag ? std::optional{std::chrono::seconds{*lag}} : std::nullopt;
  }

  log_position log_end() override { return position("pg_current_wal_flush_lsn()"); }

  std::vector<log_position> followed_logs() override {
    return is_replica() ? std::vector{position("pg_last_wal_replay_lsn()")}
                        : std::vector<log_position>{};
  }

  std::uint64_t next_id(const table_name& name) override { return sequences(name).next_id(); }
  id_series generated_ids_of(const table_name& name) override {
    return sequences(name).generated_ids();
  }
  std::uint64_t lowest_free_id(const table_name& name) override {
    return sequences(name).lowest_free_id();
  }
  void raise_next_id(const table_name& name, std::uint64_t next) override {
    sequences(name).raise(next);
  }

private:
  std::optional<std::int64_t> ask_number(std::string query) {
    return parse_number<std::int64_t>(session_.run({std::move(query)}).at(0)[0].bytes());
  }

  bool is_replica() { return ask_number("SELECT pg_is_in_recovery()::int") == 1; }

  /// A replica has its primary's identifier.
  log_position position(const std::string& function) {
    return {.server = std::to_string(
                ask_number("SELECT system_identifier FROM pg_control_system()").value()),
            .offset = ask_number("SELECT (" + function + " - '0/0')::bigint").value()};
  }

  postgresql_sequences sequences(const table_name& of) { return {session_, of}; }

  postgresql_connection session_;
  const dialect* speech_;
  postgresql_surveyor surveyor_{*this};
  std::string user_;
};

} // namespace

std::unique_ptr<target> open_postgresql_target(const endpoint& address,
                                               const std::string& job_name) {
  if (address.user.empty()) // The library would take this process's user.
    throw failure{{address.location, "the URL has no user", "nothing was written",
                   "write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE"}};
  return make_sql_target(std::make_unique<postgresql_engine>(address), address, job_name);
}

} // namespace penstock
