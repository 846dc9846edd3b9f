#include "tests/rig/kafka_trial.hpp"
#include "tests/rig/messages.hpp"
#include "tests/rig/relay.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock::test {
namespace {

const lines bare_payments{"CREATE TABLE pay (id INT PRIMARY KEY)"};
const std::string marker = "Marker7f3a9c";

/// A user with the marker for a password, and no rights.
class marked_account {
public:
  marked_account(database& server, const std::string& conditions) : server_{&server} {
    server.run(fmt::format("CREATE USER {}@'%' IDENTIFIED {}", server.name(),
                           fmt::format(fmt::runtime(conditions), marker)));
  }
  marked_account(const marked_account&) = delete;
  marked_account& operator=(const marked_account&) = delete;
  ~marked_account() { server_->run(fmt::format("DROP USER {}@'%'", server_->name())); }

  [[nodiscard]] std::string url(const std::string& host = "127.0.0.1",
                                const std::string& options = "") const {
    return fmt::format("mysql://{}:{}@{}:{}{}", server_->name(), marker, host,
                       server_->address().port.value(), options);
  }

  /// Runs what `check --grants` prints.
  void provision(trial& job) {
    const ending printed = job.command("check", "--grants --json");
    REQUIRE(printed.status == 0);
    const auto listed = nlohmann::json::parse(printed.out);
    for (const auto& endpoint : listed["grants"])
      for (const auto& statement : endpoint["statements"])
        server_->run(statement);
  }

private:
  database* server_;
};

/// The listeners that follow the one for clear text, and the controller's.
std::string secure_broker(const std::string& host, const std::string& plain, bool with_login) {
  return fmt::format("{}:{}", host,
                     std::stoi(plain.substr(plain.rfind(':') + 1)) + (with_login ? 3 : 2));
}

/// Of the user that has the database's name.
void kill_sessions(database& server) {
  for (const std::string& session : server.run(
           "SELECT id FROM information_schema.processlist WHERE user = '" + server.name() + "'")) {
    try {
      server.run("KILL " + session);
    } catch (const failure& trouble) { // The loss of one may have ended the others already.
      CHECK_THAT(trouble.what(), mentions("Unknown thread id"));
    }
  }
}

void check_discreet(const ending& done) {
  CHECK_THAT(done.out + done.err, !mentions(marker));
}

TEST_CASE("the grants that check prints are enough, and give nothing else") {
  if (server_engines().empty())
    return;
  trial job{GENERATE(from_range(server_engines())),
            {bare_payments[0], "CREATE TABLE private (id INT)"}};
  marked_account user{job.target, "BY '{}'"};
  job.url = user.url();
  job.from = "shop.pay";
  CHECK(job.command("check").status == 2);
  user.provision(job);
  job.send(0, insert("pay", R"({"id":"1"})"));
  CHECK(job.run_to_end().status == 0);
  CHECK(job.command("rewind", "--to-earliest --apply").status == 0);
  CHECK(job.rows("pay") == lines{"1"});
  const std::string rights =
      fmt::format("{}", fmt::join(job.target.run("SHOW GRANTS FOR " + job.target.name()), "\n"));
  CHECK_THAT(rights, !mentions("CREATE") && !mentions("`.*") && !mentions("private"));

  job.target.run("DROP TABLE private");
  job.settings = "ddl = 'additive'";
  job.from = "shop.*";
  user.provision(job);
  job.send(0, ddl("CREATE TABLE fee (id INT PRIMARY KEY)"));
  job.send(0, ddl("ALTER TABLE fee ADD cents INT"));
  CHECK(job.run_to_end().status == 0);
  CHECK(job.target.run("SELECT cents FROM fee").empty());
}

TEST_CASE("TLS to a database checks the authority and the host name") {
  const auto certificates = server("certificates");
  if (!certificates || server_engines().empty())
    return;
  trial job{GENERATE(from_range(server_engines())), bare_payments};
  marked_account user{job.target, "BY '{}' REQUIRE SSL"};
  job.url = user.url();
  user.provision(job);
  job.send(0, insert("pay", R"({"id":"1"})"));
  const auto run = [&](const std::string& host, const std::string& authority) {
    job.url = user.url(host, fmt::format("?tls=verify&ca={}/{}.pem", *certificates, authority));
    return job.run_to_end();
  };
  for (const ending& refused :
       {run("localhost", "stranger"), run("127.0.0.1", "authority"), run("localhost", "absent")}) {
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, mentions("error 2026"));
    check_discreet(refused);
  }
  CHECK(job.rows("pay").empty());
  CHECK(run("localhost", "authority").status == 0);
  CHECK(job.rows("pay") == lines{"1"});
}

TEST_CASE("caching_sha2_password logs in before the server has cached it, with TLS or without") {
  const auto certificates = server("certificates");
  if (!certificates || !server("mysql"))
    return;
  trial job{"mysql", bare_payments};
  marked_account user{job.target, "WITH caching_sha2_password BY '{}'"};
  job.url = GENERATE(true, false)
                ? user.url("localhost", "?tls=verify&ca=" + *certificates + "/authority.pem")
                : user.url();
  user.provision(job);
  const ending checked = job.command("check");
  INFO(checked.err);
  CHECK(checked.status == 0);
}

TEST_CASE("TLS and SASL to Kafka check the authority, the host name and the password") {
  const auto brokers = server("kafka");
  const auto certificates = server("certificates");
  if (!brokers || !certificates)
    return;
  kafka_trial job{*brokers, "sqlite"};
  job.seat(0, 1, 1);
  const auto start = [&](const std::string& host, const std::string& authority,
                         const std::string& password) {
    job.brokers = secure_broker(host, *brokers, !password.empty());
    job.configure(
        fmt::format(", debug = 'all', ssl.ca.location = '{}/{}.pem', ", *certificates, authority) +
        (password.empty() ? "security.protocol = 'ssl'"
                          : "security.protocol = 'sasl_ssl', sasl.mechanism = 'PLAIN', "
                            "sasl.username = 'penstock', sasl.password = '" +
                                password + "'"));
    return job.start("run", "--until-end --verbose");
  };
  const std::array failing{start("localhost", "stranger", ""), start("127.0.0.1", "authority", ""),
                           start("localhost", "stranger", marker),
                           start("localhost", "authority", marker)};
  for (const auto& node : failing) {
    const ending refused = node->finish();
    CHECK(refused.status == 2);
    CHECK_THAT(
        refused.err.substr(refused.err.rfind("no usable answer")),
        mentions(node == failing.back() ? "Authentication failed" : "certificate verify failed"));
    check_discreet(refused);
  }
  CHECK(job.rows("seat").empty());
  CHECK(start("localhost", "authority", "")->finish().status == 0);
  job.seat(0, 2, 2);
  const ending logged_in = start("localhost", "authority", "penstock-test")->finish();
  CHECK_THAT(logged_in.err, !mentions("penstock-test"));
  CHECK(job.rows("seat") == lines{"1|1", "2|2"});
}

TEST_CASE("settings that Kafka's client would ignore for clear text are refused") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  job.configure(GENERATE(as<std::string>{}, ", ssl.ca.location = 'ca.pem'",
                         ", sasl.password = '" + marker + "'"));
  const ending refused = job.run_to_end();
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, mentions("security.protocol does not use them"));
  check_discreet(refused);
}

TEST_CASE("no command prints a password, however it fails") {
  if (server_engines().empty())
    return;
  trial job{server_engines().back(), bare_payments};
  marked_account user{job.target, "BY '{}'"};
  relay away{job.target.address()};
  away.set_down(true);
  const std::string away_address = away.url().substr(away.url().find('@'));
  const std::string address = job.url.substr(job.url.find('@'));
  job.variables = {"SECRET=" + marker};
  const auto check_all = [&] {
    CAPTURE(job.url, job.input, job.rules);
    for (const char* command : {"run --until-end", "check", "check --grants", "status", "inspect",
                                "held list", "held retry", "rewind --to-earliest"})
      check_discreet(job.command(command, "--verbose --json"));
    CHECK(job.command("check").status == 2);
  };
  for (const char* shape :
       {"mysql://{3}:{0}{1}", "mysql://nobody:${{SECRET}}{1}", "mysql://nobody:{0}{2}",
        "mysql://nobody:{0}/x{1}", "mysql://nobody:1/{0}{1}", "mysql://nobody:x@{0}{1}",
        "mysql://nobody{1}?password={0}", "mysql://nobody:{0}{1}?tls=verify",
        "mysql://nobody:{0}{1}/shop", "nosql://nobody:{0}{1}", "nobody:{0}{1}",
        "mysql://nobody:{0}\\q{1}", "mysql://nobody:{0}\"{0}{1}"}) {
    job.url = fmt::format(fmt::runtime(shape), marker, address, away_address, job.target.name());
    check_all();
  }
  job.url = job.target.url();
  for (const char* shape : {"url = 'mysql://nobody:{0}{1}'", "password = '{0}'", "url = {0}"}) {
    job.rules = "[sources.old]\n" + fmt::format(fmt::runtime(shape), marker, address);
    check_all();
  }
  job.rules = "";
  for (const char* property :
       {"sasl.pasword", "sasl.jaas.config", "session.timeout.ms", "security.protocol"}) {
    job.input = fmt::format("brokers = '{}'\ntopics = ['shop']\nproperties = {{ '{}' = '{}' }}",
                            away_address.substr(1), property, marker);
    check_all();
  }
}

TEST_CASE("a password that stops working ends the run with its cause, and is stored nowhere") {
  if (server_engines().empty())
    return;
  trial job{server_engines().back(), bare_payments};
  marked_account user{job.target, "BY '{}'"};
  job.url = user.url();
  user.provision(job);
  const auto running = job.start("run", "--verbose");
  job.send(0, insert("pay", R"({"id":"1"})"));
  REQUIRE(eventually([&] { return job.checkpointed() == 1; }));
  job.target.run("ALTER USER " + job.target.name() + " IDENTIFIED BY 'another'");
  kill_sessions(job.target);

  const ending stopped = running->finish();
  CHECK(stopped.status == 3);
  CHECK_THAT(stopped.err, mentions("Access denied"));
  check_discreet(stopped);
  CHECK(job.target.run("SELECT node FROM _penstock.nodes WHERE record LIKE '%" + marker + "%'")
            .empty());
  for (const auto& entry : std::filesystem::recursive_directory_iterator{job.folder.path() / "var"})
    if (entry.is_regular_file())
      CHECK_THAT(read_file(entry.path()), !mentions(marker));
}

TEST_CASE("TLS and SASL settings that Kafka's client cannot start with are explained") {
  const auto brokers = server("kafka");
  if (!brokers)
    return;
  kafka_trial job{*brokers, "sqlite"};
  const std::string login =
      "'sasl_ssl', sasl.username = 'penstock', sasl.password = '" + marker + "'";
  for (const std::string& settings :
       lines{"'ssl', ssl.ca.location = 'absent.pem'", login + ", sasl.mechanism = 'plain'",
             "'sasl_ssl', sasl.mechanism = 'PLAIN'"}) {
    job.configure(", security.protocol = " + settings);
    const ending refused = job.command("check");
    CHECK(refused.status == 2);
    CHECK_THAT(refused.err, mentions("librdkafka refuses the properties"));
    check_discreet(refused);
  }
}

} // namespace
} // namespace penstock::test
