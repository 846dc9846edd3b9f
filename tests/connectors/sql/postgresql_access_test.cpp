// Users, rights and `check`, on PostgreSQL.
#include "tests/connectors/sql/postgresql_site.hpp"
#include "tests/rig/sourced_trial.hpp"
#include "tests/support/catch.hpp"

#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

namespace penstock::test {
namespace {

const std::string payments = "CREATE TABLE pay (id SERIAL PRIMARY KEY, cents INT)";
const std::string marker = "Marker7f3a9c";

/// Runs what `check --grants` prints.
void provision(trial& job) {
  const ending printed = job.command("check", "--grants --json");
  REQUIRE(printed.status == 0);
  const auto listed = nlohmann::json::parse(printed.out);
  for (const auto& endpoint : listed["grants"])
    for (const auto& statement : endpoint["statements"])
      job.target.run(statement);
}

void check_passes(const ending& done) {
  INFO(done.out + done.err);
  CHECK(done.status == 0);
}

void check_refused(const ending& done, const std::string& cause) {
  CHECK(done.status == 2);
  CHECK_THAT(done.err, mentions(cause));
  CHECK_THAT(done.out + done.err, !mentions(marker));
}

TEST_CASE("check names each thing in PostgreSQL that stands in the way of writing") {
  if (postgresql_engines().empty())
    return;
  const postgresql_site site{GENERATE(from_range(postgresql_engines()))};
  trial job{site.url(), {payments}};
  job.url = site.user_url();
  job.target.run("GRANT SELECT ON pay TO " + site.name());
  const ending unprovided = job.command("check");
  check_refused(unprovided, "lacks a right");
  check_refused(unprovided, "may not create the schema _penstock");
  provision(job);

  struct obstacle {
    lines cause;
    std::string complaint;
    std::string cure;
  };
  const auto run = [&](const std::string& sql) {
    job.target.run(absl::StrReplaceAll(sql, {{"{user}", site.name()}}));
  };
  for (const obstacle& each : std::vector<obstacle>{
           {{"REVOKE DELETE ON pay FROM {user}"},
            "pay is one on which the user lacks a right",
            "GRANT DELETE ON pay TO {user}"},
           {{"ALTER TABLE pay ADD FOREIGN KEY (cents) REFERENCES pay",
             "REVOKE SET ON PARAMETER session_replication_role FROM {user}"},
            "pay has a foreign key",
            "GRANT SET ON PARAMETER session_replication_role TO {user}"},
           {{"ALTER TABLE pay ENABLE ROW LEVEL SECURITY"},
            "pay has row security",
            "ALTER USER {user} BYPASSRLS"},
           {{"CREATE RULE quiet AS ON INSERT TO pay DO INSTEAD NOTHING"},
            "pay has a rule",
            "DROP RULE quiet ON pay"},
           {{"ALTER TABLE pay DROP CONSTRAINT pay_pkey CASCADE, ADD PRIMARY KEY (id) DEFERRABLE"},
            "pay is deferrable",
            "ALTER TABLE pay DROP CONSTRAINT pay_pkey, ADD PRIMARY KEY (id)"},
           {{"ALTER TABLE pay ADD CONSTRAINT twin UNIQUE (cents) DEFERRABLE"},
            "pay is deferrable",
            "ALTER TABLE pay DROP CONSTRAINT twin"},
           {{"CREATE TABLE heir () INHERITS (pay)"},
            "pay has tables that inherit",
            "DROP TABLE heir"},
           {{"ALTER TABLE pay SET UNLOGGED"}, "pay is unlogged", "ALTER TABLE pay SET LOGGED"},
           {{"CREATE TABLE fee (id INT PRIMARY KEY) PARTITION BY HASH (id)",
             "CREATE UNLOGGED TABLE part PARTITION OF fee FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
             "GRANT ALL ON fee TO {user}"},
            "fee is unlogged",
            "DROP TABLE fee"},
           {{"ALTER TABLE pay ADD hundreds NUMERIC(5,-2)"},
            "negative scale",
            "ALTER TABLE pay DROP hundreds"},
       }) {
    CAPTURE(each.cause);
    for (const std::string& sql : each.cause)
      run(sql);
    check_refused(job.command("check"), each.complaint);
    run(each.cure);
    check_passes(job.command("check"));
  }
}

TEST_CASE("the grants that check prints for PostgreSQL are enough, and give nothing else") {
  if (postgresql_engines().empty())
    return;
  const postgresql_site site{GENERATE(from_range(postgresql_engines()))};
  sourced_trial job{site.url(), site.url(), {payments, "CREATE TABLE private (id INT)"}};
  job.source.run("INSERT INTO pay VALUES (1, 10), (2, 20)");
  job.url = site.user_url();
  job.settings = "[sources.old]\nurl = '" + site.user_url() + "'";
  job.from = job.source.name() + ".pay";
  CHECK(job.command("check").status == 2);
  provision(job);
  check_passes(job.command("check"));
  check_passes(job.command("copy"));

  job.source.run("UPDATE pay SET id = 3 WHERE id = 2"); // The source is asked about the old key.
  job.publish(0, update("pay", R"({"id":"3","cents":"20"})", R"({"id":"2"})"));
  check_passes(job.run_to_end());
  CHECK(job.rows("pay") == lines{"1|10", "3|20"});
  check_passes(job.command("verify"));
  check_passes(job.command("rewind", "--to-earliest --apply"));

  const auto may = [&](database& in, const std::string& table, const std::string& rights) {
    return in.run(fmt::format("SELECT has_table_privilege('{}', '{}', '{}')", site.name(), table,
                              rights)) == lines{"t"};
  };
  CHECK_FALSE(may(job.source, "pay", "INSERT, UPDATE, DELETE"));
  CHECK_FALSE(may(job.source, "private", "SELECT"));
  CHECK_FALSE(may(job.target, "private", "SELECT, INSERT"));
}

TEST_CASE("TLS to PostgreSQL checks the authority and the host name") {
  const auto certificates = server("certificates");
  if (!certificates || postgresql_engines().empty())
    return;
  const postgresql_site site{GENERATE(from_range(postgresql_engines()))};
  trial job{site.url(), {payments}};
  job.url = site.user_url();
  provision(job);
  job.target.run("ALTER TABLE pay ADD is_encrypted BOOLEAN");
  job.target.run("CREATE FUNCTION is_encrypted() RETURNS boolean LANGUAGE sql RETURN (SELECT ssl "
                 "FROM pg_stat_ssl WHERE pid = pg_backend_pid())");
  job.target.run("ALTER TABLE pay ALTER is_encrypted SET DEFAULT is_encrypted()");
  job.send(0, insert("pay", R"({"id":"1","cents":"5"})"));
  const auto run = [&](const std::string& host, const std::string& authority) {
    job.url = site.user_url(host, fmt::format("tls=verify&ca={}/{}.pem", *certificates, authority));
    return job.run_to_end();
  };
  check_refused(run("localhost", "stranger"), "certificate verify failed");
  check_refused(run("127.0.0.1", "authority"), "does not match host name");
  check_refused(run("localhost", "absent"), "absent.pem");
  CHECK(job.rows("pay").empty());
  check_passes(run("localhost", "authority"));
  CHECK(job.rows("pay") == lines{"1|5|t"});
}

TEST_CASE("a login to PostgreSQL that fails says why, without the password") {
  if (postgresql_engines().empty())
    return;
  const postgresql_site site{GENERATE(from_range(postgresql_engines()))};
  trial job{site.url(), {payments}};
  const auto check_with = [&](const std::string& url, const std::string& cause) {
    job.url = url;
    for (const char* command : {"check", "run --until-end"})
      check_refused(job.command(command, "--verbose"), cause);
  };
  const std::string url = site.user_url();
  check_with(absl::StrReplaceAll(url, {{marker, marker + "x"}}), "password authentication failed");
  check_with(absl::StrReplaceAll(url, {{"?", "absent?"}}), "does not exist");
  check_with(url.substr(0, url.find('?')) + "?driver=Absent", "the ODBC driver cannot be loaded");
}

} // namespace
} // namespace penstock::test
