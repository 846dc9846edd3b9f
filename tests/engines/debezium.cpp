#include "tests/engines/debezium.hpp"

#include "tests/rig/process.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>
#include <nlohmann/json.hpp>

#include <random>

namespace penstock::test {
namespace {

int partitions_for(const debezium_terms& terms) {
  return terms.markers ? 3 : 1;
}

ending ask_connect(const std::string& method, const std::string& path,
                   const std::string& body = "") {
  return process{{"--silent", "--show-error", "--fail-with-body", "--noproxy", "*", "--request",
                  method, "--header", "Content-Type: application/json", "--data-raw", body,
                  server("connect").value() + "/connectors/" + path},
                 {},
                 "/usr/bin/curl"}
      .finish();
}

std::shared_ptr<rd_kafka_t> make_client(const std::string& brokers) {
  rd_kafka_conf_t* const settings = rd_kafka_conf_new();
  rd_kafka_conf_set(settings, "bootstrap.servers", brokers.c_str(), nullptr, 0);
  return {rd_kafka_new(RD_KAFKA_PRODUCER, settings, nullptr, 0), rd_kafka_destroy};
}

nlohmann::json mysql_settings(const std::string& name) {
  return {
      {"connector.class", "io.debezium.connector.mysql.MySqlConnector"},
      {"database.server.id", std::to_string(100'000 + (std::random_device{}() % 1'000'000'000))},
      {"database.include.list", name + ",_penstock"},
      {"snapshot.locking.mode", "none"},
      {"include.schema.changes", "false"},
      {"schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory"},
      {"schema.history.internal.store.only.captured.databases.ddl", "true"},
      {"schema.history.internal.store.only.captured.tables.ddl", "true"},
      {"schema.history.internal.skip.unparseable.ddl", "true"},
      {"enable.time.adjuster", "false"},
      {"bigint.unsigned.handling.mode", "precise"}};
}

nlohmann::json postgresql_settings(const std::string& slot) {
  return {{"connector.class", "io.debezium.connector.postgresql.PostgresConnector"},
          {"database.dbname", "postgres"},
          {"plugin.name", "pgoutput"},
          {"slot.name", slot},
          {"publication.name", slot},
          {"publication.autocreate.mode", "disabled"},
          {"time.precision.mode", "adaptive_time_microseconds"},
          {"decimal.handling.mode", "string"}, // Any other sends NaN as NULL.
          {"interval.handling.mode", "string"}};
}

} // namespace

bool has_engines() {
  return server("mysql") && server("postgresql");
}

bool has_debezium() {
  return has_engines() && server("kafka") && server("connect");
}

debezium::debezium(database& source, debezium_terms terms)
    : source_{&source}, terms_{terms}, brokers_{server("kafka").value()},
      stream_{brokers_, partitions_for(terms)}, client_{make_client(brokers_)} {
  try {
    start();
  } catch (...) {
    remove();
    throw;
  }
}

debezium::~debezium() {
  remove();
}

std::string debezium::input() const {
  return fmt::format("brokers = '{}'\ntopics = ['{}']\ndecimal_mode = '{}'\n{}", brokers_,
                     stream_.name(), source_->is_postgresql() ? "string" : "precise",
                     source_->is_postgresql() ? "" : "bigint_unsigned_mode = 'precise'\n");
}

std::string debezium::status() const {
  return ask_connect("GET", name_ + "/status").out;
}

std::optional<std::int64_t> debezium::published() const {
  constexpr int patience_ms = 5000;
  std::int64_t total = 0;
  for (int partition = 0; partition < partitions_for(terms_); ++partition) {
    std::int64_t low = 0;
    std::int64_t high = 0;
    if (rd_kafka_query_watermark_offsets(client_.get(), stream_.name().c_str(), partition, &low,
                                         &high, patience_ms) != RD_KAFKA_RESP_ERR_NO_ERROR)
      return std::nullopt;
    total += high;
  }
  return total;
}

std::string debezium::settings() const {
  const endpoint address = source_->address();
  nlohmann::json all{{"database.hostname", address.host},
                     {"database.port", std::to_string(address.port.value())},
                     {"database.user", address.user},
                     {"database.password", address.password},
                     {"table.include.list",
                      source_->name() + "[.].*" + (terms_.markers ? ",_penstock[.]markers" : "")},
                     {"snapshot.mode", "no_data"},
                     {"poll.interval.ms", "50"},
                     {"topic.prefix", name_},
                     {"transforms", "route"},
                     {"transforms.route.type", "org.apache.kafka.connect.transforms.RegexRouter"},
                     {"transforms.route.regex", ".*"},
                     {"transforms.route.replacement", stream_.name()},
                     {"value.converter", "org.apache.kafka.connect.json.JsonConverter"},
                     {"value.converter.schemas.enable", terms_.schemas ? "true" : "false"},
                     {"value.converter.replace.null.with.default", "false"}};
  all.update(source_->is_postgresql() ? postgresql_settings(name_)
                                      : mysql_settings(source_->name()));
  return all.dump();
}

void debezium::start() {
  source_->run("CREATE TABLE IF NOT EXISTS fence (id INT PRIMARY KEY, n INT)");
  if (source_->run("SELECT id FROM fence").empty()) // Or else it came from further up a chain.
    source_->run("INSERT INTO fence VALUES (1, 0)");
  // Debezium's own would be of all tables, and so forbid updates of other tests' keyless ones.
  if (source_->is_postgresql())
    source_->run(fmt::format("CREATE PUBLICATION {} FOR TABLES IN SCHEMA {}{}", name_,
                             source_->name(), terms_.markers ? ", _penstock" : ""));
  const ending reply = ask_connect("PUT", name_ + "/config", settings());
  CAPTURE(reply.out, reply.err);
  REQUIRE(reply.status == 0);

  const bool publishes = eventually([&] {
    source_->run("UPDATE fence SET n = -1 - ABS(n)");
    return published() > 0;
  });
  INFO(status());
  REQUIRE(publishes);
}

void debezium::remove() noexcept {
  try {
    ask_connect("DELETE", name_);
    if (!source_->is_postgresql())
      return;
    const auto session = source_->connect();
    const std::string slot = fmt::format("FROM pg_replication_slots WHERE slot_name = '{}'", name_);
    CHECK(eventually([&] {
      session->run({"SELECT pg_drop_replication_slot(slot_name) " + slot + " AND NOT active"});
      return session->run({"SELECT 1 " + slot}).empty();
    }));
    session->run({"DROP PUBLICATION IF EXISTS " + name_});
  } catch (const std::exception& trouble) {
    WARN(trouble.what());
  }
}

} // namespace penstock::test
