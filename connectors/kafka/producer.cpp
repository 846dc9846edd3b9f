#include "connectors/kafka/producer.hpp"

#include "connectors/kafka/handles.hpp"
#include "core/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr int poll_ms = 50;

void note_delivery(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message, void* /*unused*/) {
  *static_cast<rd_kafka_resp_err_t*>(message->_private) = message->err;
}

/// Its lines may quote properties, and `send` tells what went wrong.
void keep_quiet(const rd_kafka_t* /*handle*/, int /*level*/, const char* /*facility*/,
                const char* /*text*/) {}

} // namespace

struct producer::state {
  std::string topic;
  kafka::conf_ptr conf{rd_kafka_conf_new()};
  std::string location;
  /// Made when it is first needed.
  kafka::client_ptr handle;
};

producer::producer(std::map<std::string, std::string> options, std::string location)
    : state_{std::make_unique<state>()} {
  state_->location = std::move(location);
  const auto refuse = [&](std::string what) {
    throw failure{
        {state_->location, std::move(what), "nothing was written",
         "give `options` a `brokers`, a `topic`, and only properties of librdkafka's besides"}};
  };
  if (options["brokers"].empty() || options["topic"].empty())
    refuse("`options` lacks `brokers` or `topic`");
  state_->topic = options.extract("topic").mapped();
  options["bootstrap.servers"] = options.extract("brokers").mapped();
  options["enable.idempotence"] = "true"; // With it, librdkafka insists on acks=all.
  options["delivery.report.only.error"] = "false";
  options.insert({{"message.timeout.ms", "20000"},
                  {"client.id", "penstock"},
                  {"partitioner", "murmur2_random"},
                  {"ssl.endpoint.identification.algorithm", "https"}});
  for (const auto& [name, text] : options) {
    std::array<char, 512> unused{}; // librdkafka's explanation quotes the value.
    if (rd_kafka_conf_set(state_->conf.get(), name.c_str(), text.c_str(), unused.data(),
                          unused.size()) != RD_KAFKA_CONF_OK)
      refuse(fmt::format("librdkafka refuses the option {}", name));
  }
  rd_kafka_conf_set_dr_msg_cb(state_->conf.get(), note_delivery);
  rd_kafka_conf_set_log_cb(state_->conf.get(), keep_quiet);
}

producer::~producer() = default;

std::vector<bool> producer::send(std::span<const outgoing_message> messages) {
  if (std::array<char, 512> unused{}; !state_->handle)
    state_->handle.reset(rd_kafka_new(RD_KAFKA_PRODUCER, rd_kafka_conf_dup(state_->conf.get()),
                                      unused.data(), unused.size()));
  rd_kafka_t* handle = state_->handle.get();
  if (handle == nullptr)
    throw failure{{state_->location, "librdkafka refuses these options together",
                   "nothing was written",
                   "leave `acks` and `retries` as they are, and check the paths of any files"}};

  std::vector<rd_kafka_resp_err_t> results(messages.size(), RD_KAFKA_RESP_ERR__IN_PROGRESS);
  for (std::size_t index = 0; index < messages.size(); ++index) {
    outgoing_message given = messages[index];
    const rd_kafka_resp_err_t error = rd_kafka_producev(
        handle, RD_KAFKA_V_TOPIC(state_->topic.c_str()), RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
        RD_KAFKA_V_KEY(given.key.data(), given.key.size()),
        RD_KAFKA_V_VALUE(given.payload.data(), given.payload.size()),
        RD_KAFKA_V_OPAQUE(&results[index]), RD_KAFKA_V_END);
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
      results[index] = error;
  }
  while (rd_kafka_flush(handle, poll_ms) != RD_KAFKA_RESP_ERR_NO_ERROR) { // Each message times out.
  }

  std::vector<bool> too_large;
  for (const rd_kafka_resp_err_t result : results) {
    too_large.push_back(result == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE);
    if (result != RD_KAFKA_RESP_ERR_NO_ERROR && !too_large.back()) {
      state_->handle.reset(); // Some errors leave it of no use.
      throw outage{outage::kind::busy, fmt::format("topic {} takes no messages: {}", state_->topic,
                                                   rd_kafka_err2str(result))};
    }
  }
  return too_large;
}

} // namespace penstock
