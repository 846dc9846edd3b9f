#include "tests/config/job_fixture.hpp"

#include <map>
#include <vector>

namespace penstock::test {
namespace {

using names = std::vector<std::string>;

const std::string from_file = "[stream]\nformat = 'canal'\nfiles = ['a.jsonl']\n";

TEST_CASE_METHOD(job_fixture, "every key of a job file reaches the job") {
  folder.write("secret", " pass word \r\n");
  const job read = accepted(R"(name = "orders"
    state_dir = "./state"
    max_held = 5
    [stream]
    brokers = "127.0.0.1:9092"
    topics = ["shop", "crm"]
    format = "Debezium"
    partitioned_by = "TABLE"
    decimal_mode = "Precise"
    properties = { "client.id" = "", fetch.min.bytes = 9, check = { crcs = true } }
    [sources.old]
    url = "mysql://reader@127.0.0.1:3306"
    [targets.new]
    url = "mysql://writer@127.0.0.1:3307"
    password_file = "secret"
    lanes = 8
    [[tables]]
    from = "shop_?.orders_*"
    to = "all.{db}_{table}"
    key = ["order_no"]
    drop = ["id"]
    rename = { a = "b", b = "a" }
    disjoint = true)");

  CHECK(read.state_dir == folder.path() / "state");
  CHECK(read.max_held == 5);
  CHECK(read.streams.at(0).brokers == "127.0.0.1:9092");
  CHECK(read.streams.at(0).topics == names{"shop", "crm"});
  CHECK(read.streams.at(0).format == "debezium");
  CHECK(read.streams.at(0).spread == partitioning::by_table);
  CHECK(read.streams.at(0).decimals == decimal_mode::precise);
  CHECK(read.streams.at(0).properties ==
        std::map<std::string, std::string>{
            {"check.crcs", "true"}, {"client.id", ""}, {"fetch.min.bytes", "9"}});
  CHECK(read.sources.at(0).user == "reader");
  CHECK(read.targets.at(0).name == "new");
  CHECK(read.targets.at(0).password == " pass word ");
  CHECK(read.targets.at(0).lanes == 8);

  const rule& only = read.rules.at(0);
  CHECK_THAT(only.location, mentions("job.toml:17:5"));
  CHECK(only.from == table_name{"shop_?", "orders_*"});
  CHECK(only.to == table_name{"all", "{db}_{table}"});
  CHECK(only.key == names{"order_no"});
  CHECK(only.drop == names{"id"});
  CHECK(only.rename.at("b") == "a");
  CHECK(only.disjoint);
}

TEST_CASE_METHOD(job_fixture, "every setting of a comparison reaches the job") {
  using namespace std::chrono_literals;
  const job read = accepted(with(R"([sources.old]
    url = "sqlite:old.db"
    [verify]
    workers = 2
    chunk_rows = 100
    max_differences = 7
    settle = "1.5s"
    rows_per_second = 9
    max_threads_running = 20
    replicas = ["mysql://watcher@127.0.0.1:3308"]
    max_replica_lag = "1m"
    every = "1h30m"
    delay = "0s"
    rounds = 4
    webhook = "HTTPS://example.com/alerts")") +
                            "ignore = ['seen']\nfloat_tolerance = 1");
  const verify_config& given = read.verify;
  CHECK(std::tuple{given.workers, given.chunk_rows, given.max_differences} ==
        std::tuple{2U, 100U, 7});
  CHECK(std::tuple{given.settle, given.max_replica_lag, given.every, given.delay} ==
        std::tuple{1500ms, 1min, 90min, 0s});
  CHECK(std::tuple{given.rows_per_second, given.max_threads_running, given.rounds} ==
        std::tuple{9, 20, 4});
  CHECK(given.replicas.at(0).user == "watcher");
  CHECK(given.webhook == "HTTPS://example.com/alerts");
  CHECK(read.rules.at(0).ignore == names{"seen"});
  CHECK(read.rules.at(0).float_tolerance == 1);
}

TEST_CASE_METHOD(job_fixture, "the smallest job writes to SQLite beside its file") {
  const job read = accepted(with(""));
  CHECK(read.state_dir == folder.path() / "var/orders");
  CHECK(read.targets.at(0).scheme == "sqlite");
  CHECK(read.targets.at(0).file == folder.path() / "orders.db");
  CHECK(read.streams.empty());
}

TEST_CASE_METHOD(job_fixture, "a destination without a database keeps the source's") {
  CHECK(accepted(with("") + "to = 'all'").rules.at(0).to == table_name{"{db}", "all"});
}

TEST_CASE_METHOD(job_fixture, "one file is one partition, and several are spread by key") {
  CHECK(accepted(with(from_file)).streams.at(0).spread == partitioning::single);
  const job read = accepted(with("[stream]\nformat = 'canal'\nfiles = ['./a', '/data/b']"));
  CHECK(read.streams.at(0).spread == partitioning::by_key);
  CHECK(read.streams.at(0).files.at(0).name == "./a");
  CHECK(read.streams.at(0).files.at(0).path == folder.path() / "a");
  CHECK(read.streams.at(0).files.at(1).path == "/data/b");
}

TEST_CASE_METHOD(job_fixture, "a time zone is an offset or a name") {
  const auto zone = [&](const std::string& text) {
    return accepted(with(from_file + "time_zone = '" + text + "'")).streams.at(0).time_zone.value();
  };
  CHECK(zone("+08:00") == "Fixed/UTC+08:00:00");
  CHECK(zone("-03:30") == "Fixed/UTC-03:30:00");
  CHECK(zone("+00:00") == "UTC");
  CHECK(zone("utc") == "UTC");
  CHECK(zone("Asia/Shanghai") == "Asia/Shanghai");
}

TEST_CASE_METHOD(job_fixture, "a file saved on Windows reads like any other") {
  CHECK(accepted("\xEF\xBB\xBF\r\nname = 'a'\r\n\r\n[[tables]]\r\nfrom = 'b.c'").name == "a");
  CHECK_THAT(refused("\xEF\xBB\xBFname = 'a'\r\n\r\n  nmae = 1\r\n"), mentions("job.toml:3:3"));
}

TEST_CASE_METHOD(job_fixture, "variables are expanded once, in any text") {
  variables = {{"DB", "shop"}, {"NESTED", "${DB}"}};
  const job read = accepted("name = '${DB}-1'\n[[tables]]\nfrom = '${DB}.*'\n"
                            "drop = ['${NESTED}', '$${DB}x', 'a$b$$']");
  CHECK(read.name == "shop-1");
  CHECK(read.rules.at(0).drop == names{"${DB}", "${DB}x", "a$b$$"});
}

TEST_CASE_METHOD(job_fixture, "a variable in a URL may hold any punctuation") {
  variables = {{"PASSWORD", "p@/:#%41? é"},
               {"SERVER", "[::1]:3307"},
               {"URL", "mysql://u:a%40b@localhost"},
               {"FOLDER", "/data/50%25 off?"}};
  const auto target = [&](const std::string& url) {
    return accepted(with("[targets.new]\nurl = '" + url + "'")).targets.at(0);
  };
  const endpoint server = target("mysql://u:${PASSWORD}@${SERVER}?tls=verify&ca=${FOLDER}/ca");
  CHECK(server.password == variables.at("PASSWORD"));
  CHECK(server.host == "::1");
  CHECK(server.port == 3307);
  CHECK(server.ca_file == "/data/50%25 off?/ca");
  CHECK(target("${URL}").password == "a@b");
  CHECK(target("${URL}?tls=verify").tls);
  CHECK(target("sqlite:${FOLDER}/a.db").file == "/data/50%25 off?/a.db");
}

} // namespace
} // namespace penstock::test
