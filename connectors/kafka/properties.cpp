#include "connectors/kafka/properties.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

namespace penstock::kafka {
namespace {

struct reserved_property {
  std::string_view name;
  /// Empty if librdkafka's default is right, or the job gives the value.
  std::string_view value;
  std::string_view reason;
};

constexpr std::string_view own_checkpoints = "progress is what the target has committed";
constexpr std::string_view eager = "a rebalance must end every reading";

constexpr auto reserved = std::to_array<reserved_property>({
    {"allow.auto.create.topics", "false", "a misspelt topic would be created and stay empty"},
    {"auto.commit.enable", "", own_checkpoints},
    {"auto.offset.reset", "error", "changes that have expired would be skipped in silence"},
    {"bootstrap.servers", "", "`brokers` lists the brokers"},
    {"enable.auto.commit", "false", own_checkpoints},
    {"enable.auto.offset.store", "false", own_checkpoints},
    {"enable.partition.eof", "true", "the end of a partition must be seen"},
    {"enabled_events", "", eager},
    {"group.id", "", "the job's `name` is the consumer group"},
    {"group.protocol", "", eager},
    {"isolation.level", "read_committed", "aborted transactions would be applied"},
    {"metadata.broker.list", "", "`brokers` lists the brokers"},
    {"offset.store.method", "", own_checkpoints},
    {"partition.assignment.strategy", "roundrobin", eager},
    {"topic.blacklist", "^__consumer_offsets$,^__transaction_state$,^__share_group_state$",
     "`topics` lists what is read"},
});

std::map<std::string, std::string> defaults_for(const stream_config& stream) {
  std::map<std::string, std::string> defaults{
      {"check.crcs", "true"},
      {"client.id", "penstock"},
      {"enable.ssl.certificate.verification", "true"},
      {"fetch.wait.max.ms", "100"},     // Every other request to a broker waits behind a fetch.
      {"heartbeat.interval.ms", "500"}, // How soon a node hears that another has left.
      {"log.thread.name", "false"},
      {"max.partition.fetch.bytes", "131072"}, // Eight fit a fetch, and so keep in step.
      {"queued.max.messages.kbytes", std::to_string(queue_bytes >> 10U)},
      {"queued.min.messages", std::to_string(queue_messages)},
      {"receive.message.max.bytes",
       std::to_string(stream.max_message_bytes + default_message_limit)},
      {"reconnect.backoff.max.ms", "2000"},
      {"session.timeout.ms", "10000"},
      {"socket.keepalive.enable", "true"},
      {"socket.nagle.disable", "true"},
      {"ssl.endpoint.identification.algorithm", "https"},
      {"topic.metadata.refresh.interval.ms", "30000"}, // How soon a new partition is noticed.
  };
  // The queue overshoots by one fetch from each broker, and that after decompression. A larger
  // message still comes, alone. librdkafka refuses a limit below `message.max.bytes`.
  if (!stream.properties.contains("message.max.bytes"))
    defaults.emplace("fetch.max.bytes", "1048576");
  return defaults;
}

[[noreturn]] void refuse(const stream_config& stream, std::string what, std::string fix) {
  throw failure{{.where = stream.location, .what = std::move(what), .fix = std::move(fix)}};
}

void refuse_if_reserved(const stream_config& stream, std::string_view name) {
  // librdkafka also takes a topic's properties with this prefix.
  constexpr std::string_view prefix = "topic.";
  const std::string_view bare = name.starts_with(prefix) ? name.substr(prefix.size()) : name;
  for (const reserved_property& entry : reserved)
    if (entry.name == name || entry.name == bare)
      refuse(stream, fmt::format("the property {} cannot be set: {}", name, entry.reason),
             "remove it from `properties`");
}

} // namespace

conf_ptr configure(const stream_config& stream, const std::string& group) {
  conf_ptr conf{rd_kafka_conf_new()};
  const auto set = [&](const std::string& name, const std::string& value) {
    std::array<char, 512> unused{}; // librdkafka's explanation quotes the value.
    const auto result =
        rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), unused.data(), unused.size());
    if (result == RD_KAFKA_CONF_OK)
      return;
    refuse(stream,
           fmt::format("librdkafka {} {} {}", rd_kafka_version_str(),
                       result == RD_KAFKA_CONF_UNKNOWN ? "has no property" : "refuses the value of",
                       name),
           "look it up in librdkafka's CONFIGURATION.md; the Java client's properties differ");
  };

  for (const auto& [name, value] : defaults_for(stream))
    set(name, value);
  for (const auto& [name, value] : stream.properties) {
    refuse_if_reserved(stream, name);
    set(name, value);
  }
  for (const reserved_property& entry : reserved)
    if (!entry.value.empty())
      set(std::string{entry.name}, std::string{entry.value});
  set("bootstrap.servers", stream.brokers);
  if (!group.empty()) {
    set("group.id", group);
    rd_kafka_conf_set_events(conf.get(), RD_KAFKA_EVENT_REBALANCE);
  }
  return conf;
}

} // namespace penstock::kafka
