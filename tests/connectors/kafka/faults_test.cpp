#include "connectors/kafka/client_log.hpp"
#include "connectors/kafka/handles.hpp"
#include "tests/connectors/kafka/reader.hpp"

#include <arpa/inet.h>
#include <librdkafka/rdkafka_mock.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

namespace penstock::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

/// A loopback port that refuses connections, and that nobody else can take meanwhile.
class dead_port {
public:
  dead_port() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(::bind(socket_, reinterpret_cast<sockaddr*>(&address), size) == 0);
    REQUIRE(::getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size) == 0);
    number_ = ntohs(address.sin_port);
  }
  dead_port(const dead_port&) = delete;
  dead_port& operator=(const dead_port&) = delete;
  ~dead_port() { ::close(socket_); }

  [[nodiscard]] stream_config stream(std::map<std::string, std::string> properties = {}) const {
    return {.brokers = "127.0.0.1:" + std::to_string(number_),
            .topics = {"shop"},
            .properties = std::move(properties)};
  }

private:
  int socket_ = ::socket(AF_INET, SOCK_STREAM, 0);
  int number_ = 0;
};

/// librdkafka's broker within the process, which unlike the real one may be taken down.
class mock_broker {
public:
  static constexpr int id = 1;

  mock_broker() {
    kafka::conf_ptr conf{rd_kafka_conf_new()};
    rd_kafka_conf_set(conf.get(), "test.mock.num.brokers", "1", nullptr, 0);
    rd_kafka_conf_set(conf.get(), "log_level", "0", nullptr, 0);
    producer_.reset(rd_kafka_new(RD_KAFKA_PRODUCER, conf.release(), nullptr, 0));
    rd_kafka_mock_topic_create(get(), "shop", 1, 1);
  }

  [[nodiscard]] rd_kafka_mock_cluster_t* get() const {
    return rd_kafka_handle_mock_cluster(producer_.get());
  }

  [[nodiscard]] stream_config stream() const {
    return {.brokers = rd_kafka_mock_cluster_bootstraps(get()), .topics = {"shop"}};
  }

  void send(std::string_view payload) const {
    rd_kafka_producev(producer_.get(), RD_KAFKA_VTYPE_TOPIC, "shop", RD_KAFKA_VTYPE_VALUE,
                      payload.data(), payload.size(), RD_KAFKA_VTYPE_END);
    REQUIRE(rd_kafka_flush(producer_.get(), 60'000) == RD_KAFKA_RESP_ERR_NO_ERROR);
  }

private:
  kafka::client_ptr producer_;
};

/// Stands in for the program's log.
class captured_log {
public:
  captured_log() { spdlog::set_default_logger(std::make_shared<spdlog::logger>("test", sink_)); }
  captured_log(const captured_log&) = delete;
  captured_log& operator=(const captured_log&) = delete;
  ~captured_log() { spdlog::set_default_logger(before_); }

  [[nodiscard]] texts lines() const { return sink_->last_formatted(); }

  [[nodiscard]] std::ptrdiff_t outages() const {
    return std::ranges::count_if(lines(), [](const std::string& line) {
      return line.find("trying again") != std::string::npos;
    });
  }

private:
  std::shared_ptr<spdlog::logger> before_ = spdlog::default_logger();
  std::shared_ptr<spdlog::sinks::ringbuffer_sink_mt> sink_ =
      std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(100);
};

TEST_CASE("a property that is reserved, unknown or wrong is refused by name, without its value") {
  const dead_port nobody;
  const std::string name = GENERATE("enable.auto.commit", "auto.offset.reset", "isolation.level",
                                    "topic.auto.offset.reset", "group.id", "sasl.jaas.config",
                                    "partition.assignment.strategy", "security.protocol");
  CHECK_THROWS_WITH(reader{nobody.stream({{name, "latest"}})},
                    mentions(name) && !mentions("latest"));
}

TEST_CASE("what librdkafka says of a property has the name in place of the value") {
  const dead_port nobody;
  CHECK_THROWS_WITH(
      reader{nobody.stream({{"security.protocol", "sasl_plaintext"}, {"sasl.mechanism", "hush"}})},
      mentions("<sasl.mechanism>") && !mentions("hush"));

  const captured_log log;
  kafka::client_log{{{"sasl.username", "anna"}, {"sasl.password", "anna-1234"}}}.write(
      3, "SASL", "anna may not use anna-1234");
  CHECK_THAT(log.lines().at(0), mentions("<sasl.username> may not use <sasl.password>"));
}

TEST_CASE("a larger message.max.bytes does not clash with the defaults") {
  const dead_port nobody;
  CHECK_NOTHROW(reader{nobody.stream({{"message.max.bytes", "10000000"}})});
}

TEST_CASE("check says once, and soon, why the brokers cannot be reached") {
  const dead_port nobody;
  const captured_log log;
  stream_config stream = nobody.stream();
  stream.topics = {"a", "b", "c"};
  const auto start = steady_clock::now();
  const auto problems = reader{stream}.kafka->check();
  CHECK(steady_clock::now() - start < 15s);
  REQUIRE(problems.size() == 1);
  CHECK_THAT(problems[0].what, mentions(stream.brokers) && mentions("refused"));
  CHECK(log.lines().empty());
}

TEST_CASE("a broker that answers no admin call is only warned of") {
  const mock_broker broker;
  const auto problems = reader{broker.stream()}.kafka->check();
  REQUIRE(problems.size() == 1);
  CHECK(problems[0].level == severity::warning);
}

TEST_CASE("an outage is logged once and waited out") {
  const mock_broker broker;
  const captured_log log;
  broker.send("before");
  reader node{broker.stream()};
  node.read(0);
  node.poll_until([&] { return node.got[0].payloads.size() == 1; });

  rd_kafka_mock_broker_set_down(broker.get(), mock_broker::id);
  node.poll_until([&] { return log.outages() > 0; });
  node.poll_for(1s);
  rd_kafka_mock_broker_set_up(broker.get(), mock_broker::id);
  broker.send("after");
  node.poll_until([&] { return node.got[0].payloads.size() >= 2; });
  CHECK(node.got[0].payloads == texts{"before", "after"});
  CHECK(log.outages() == 1);
}

TEST_CASE("a member that is cut off for a session loses its share, and then gets it back") {
  const mock_broker broker;
  const captured_log log;
  stream_config stream = broker.stream();
  stream.properties = {{"session.timeout.ms", "4000"}}; // The mock takes 3 s over a first join.
  reader node{stream};
  node.kafka->join();
  node.poll_until([&] { return !node.share.empty(); });
  rd_kafka_mock_broker_set_down(broker.get(), mock_broker::id);
  node.poll_until([&] { return node.share.empty(); });
  rd_kafka_mock_broker_set_up(broker.get(), mock_broker::id);
  node.poll_until([&] { return !node.share.empty(); });
}

TEST_CASE("a member does not hang on to brokers that are gone") {
  const mock_broker broker;
  const captured_log log;
  reader node{broker.stream()};
  node.kafka->join();
  node.poll_until([&] { return !node.share.empty(); });
  node.read(0);
  rd_kafka_mock_broker_set_down(broker.get(), mock_broker::id);
  node.poll_until([&] { return log.outages() > 0; });
  node.kafka->mirror({{node.share.at(0), {}}});

  const auto start = steady_clock::now();
  node.kafka.reset();
  CHECK(steady_clock::now() - start < 6s);
}

TEST_CASE("brokers that cannot describe a group can still be read") {
  const mock_broker broker;
  broker.send("a");
  reader from{broker.stream()};
  CHECK_FALSE(from.kafka->find_roster().has_value());
  from.read(0, 0, 1);
  CHECK(from.finish(0).payloads == texts{"a"});
}

TEST_CASE("a poll says that the brokers are away, until they are back") {
  const mock_broker broker;
  broker.send("a");
  reader from{broker.stream()};
  from.read(0, 0);
  from.poll_until([&] { return !from.got[0].payloads.empty(); });
  const auto trouble = [&] { return from.kafka->poll(true, 20ms).trouble; };
  CHECK(trouble().empty());
  rd_kafka_mock_broker_set_down(broker.get(), mock_broker::id);
  CHECK(eventually([&] { return trouble().starts_with("the brokers do not answer"); }));
  rd_kafka_mock_broker_set_up(broker.get(), mock_broker::id);
  CHECK(eventually([&] { return trouble().empty(); }));
}

} // namespace
} // namespace penstock::test
