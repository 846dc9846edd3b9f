#include "tests/bench/peer.hpp"

#include "config/url.hpp"
#include "tests/bench/free_port.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <sstream>
#include <thread>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

constexpr double patience_seconds = 60;
/// Asking whether it has failed costs it time, so that waits until it has stood still for this
/// long.
constexpr double suspicion_seconds = 2;

const std::string& worker_address() {
  static const std::string address = fmt::format("http://127.0.0.1:{}", free_port());
  return address;
}

json mysql_settings(const endpoint& server, const std::string& database, const std::string& table) {
  return {{"connection.url",
           fmt::format("jdbc:mysql://{}:{}/{}?rewriteBatchedStatements=true&sslMode=DISABLED&"
                       "allowPublicKeyRetrieval=true&useLocalSessionState=true&"
                       "sessionVariables=transaction_isolation='READ-COMMITTED'",
                       server.host, server.port.value(), database)},
          {"collection.name.format", table}};
}

json postgresql_settings(const endpoint& server, const std::string& schema,
                         const std::string& table) {
  return {{"connection.url",
           fmt::format("jdbc:postgresql://{}:{}/{}?reWriteBatchedInserts=true&sslmode=disable",
                       server.host, server.port.value(), server.database)},
          {"collection.name.format", schema + "." + table},
          {"dialect.postgres.unnest.insert.enabled", "true"}};
}

/// PENSTOCK_PEER_SETTINGS is a JSON object of others to try.
json connector_settings(const workload& work, const trial& job) {
  const endpoint server = parse_url(job.url, {});
  json settings{
      {"connector.class", "io.debezium.connector.jdbc.JdbcSinkConnector"},
      {"topics", work.stream.name()},
      {"connection.username", server.user},
      {"connection.password", server.password},
      {"insert.mode", "upsert"},
      {"primary.key.mode", "record_key"},
      {"delete.enabled", "true"},
      {"tasks.max", "2"},
      {"batch.size", "5000"},
      {"consumer.override.max.poll.records", "5000"},
      {"use.reduction.buffer", "true"},
      {"flush.max.retries", "1000"},
      {"flush.retry.delay.ms", "10"},
  };
  const auto engine_settings = work.terms.is_postgresql() ? postgresql_settings : mysql_settings;
  settings.update(engine_settings(server, job.target.name(), work.terms.table_of(0)));
  settings.update(json::parse(variable("PENSTOCK_PEER_SETTINGS").value_or("{}")));
  return settings;
}

/// Null if the worker refuses, or has nothing to say.
json ask(const std::string& method, const std::string& path, const json& body = {}) {
  lines arguments{
      "--silent", "--fail", "--noproxy", "*", "--request", method, worker_address() + path};
  if (!body.is_null())
    arguments.insert(arguments.end(), {"--json", body.dump()});
  const ending answer = process{arguments, {}, "/usr/bin/curl"}.wait();
  return answer.status == 0 && !answer.out.empty() ? json::parse(answer.out) : json{};
}

bool has_task(const std::string& connector, const std::string& state) {
  const json status = ask("GET", connector + "/status");
  return !status.is_null() && std::ranges::any_of(status["tasks"], [&](const json& task) {
    return task["state"] == state;
  });
}

/// The first line of each exception, and of its causes.
void print_failures(const std::string& connector) {
  json status = ask("GET", connector + "/status");
  for (const json& task : status["tasks"]) {
    fmt::print("the peer's task {} is {}\n", task["id"].dump(), task.value("state", ""));
    std::istringstream trace{task.value("trace", "")};
    for (std::string line; std::getline(trace, line);)
      if (!line.starts_with('\t'))
        fmt::print("  {:.200}\n", line);
  }
}

class worker {
public:
  worker() {
    await("start", [] { return !ask("GET", "/health").is_null(); });
  }

  void warm_up(const scenario& terms) {
    if (!warm_engines_.insert(terms.engine).second)
      return;
    const workload warming{terms};
    run(warming, *warming.new_trial());
  }

  lap run(const workload& work, trial& job) {
    const std::string connector = "/connectors/" + job.target.name();
    ask("PUT", connector + "/config", connector_settings(work, job));
    await("run a task", [&] { return has_task(connector, "RUNNING"); });
    const auto start = std::chrono::steady_clock::now();
    const double cpu_before = java_.cpu_seconds();
    stall_watch stalls{job.target};
    bool gave_up = false;
    for (; !gave_up && !work.has_markers(job.target); std::this_thread::sleep_for(200ms)) {
      const double still = stalls.look();
      gave_up =
          still > patience_seconds || (still > suspicion_seconds && has_task(connector, "FAILED"));
    }
    const lap result{.seconds = seconds_since(start),
                     .cpu_seconds = java_.cpu_seconds() - cpu_before,
                     .gave_up = gave_up};
    if (gave_up)
      print_failures(connector);
    ask("DELETE", connector); // It waits for the tasks to finish their batches.
    return result;
  }

private:
  void await(const std::string& what, const std::function<bool()>& condition) const {
    if (!eventually(condition))
      throw std::runtime_error{"the peer did not " + what + ":\n" + java_.log()};
  }

  std::filesystem::path write_settings() {
    return folder_.write("worker.properties",
                         fmt::format("bootstrap.servers={}\nlisteners={}\n"
                                     "offset.storage.file.filename={}/offsets\n"
                                     "key.converter=org.apache.kafka.connect.json.JsonConverter\n"
                                     "value.converter=org.apache.kafka.connect.json.JsonConverter\n"
                                     "plugin.discovery=service_load\n"
                                     "task.shutdown.graceful.timeout.ms=60000\n",
                                     server("kafka").value(), worker_address(),
                                     folder_.path().string()));
  }

  std::set<std::string> warm_engines_;
  scratch_folder folder_;
  process java_{{"--class-path", variable("PENSTOCK_BENCH_PEER").value() + "/*", "-Xms4g", "-Xmx4g",
                 "-XX:+UseParallelGC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                 "org.apache.kafka.connect.cli.ConnectStandalone", write_settings()},
                {},
                "/usr/bin/java"};
};

worker& kept_worker() {
  static worker instance;
  return instance;
}

} // namespace

contestant peer(const scenario& warming) {
  return {.name = peer_name,
          .run = [](const workload& work, trial& job) { return kept_worker().run(work, job); },
          .may_be_wrong = true,
          .prepare = [warming] { kept_worker().warm_up(warming); }};
}

} // namespace penstock::test
