#include "tests/support/topic.hpp"

#include "connectors/kafka/handles.hpp"
#include "tests/support/surroundings.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>
#include <utility>

namespace penstock::test {
namespace {

using kafka::event_ptr;
using kafka::owned;
using property_map = std::map<std::string, std::string>;

constexpr int timeout_ms = 60'000;

void require(rd_kafka_resp_err_t error) {
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw std::runtime_error{fmt::format("test topic: {}", rd_kafka_err2str(error))};
}

void require(rd_kafka_error_t* result) {
  const owned<rd_kafka_error_t, rd_kafka_error_destroy> error{result};
  require(rd_kafka_error_code(error.get()));
}

kafka::partition_list list_of(const std::string& topic, int partition, std::int64_t offset) {
  kafka::partition_list list{rd_kafka_topic_partition_list_new(1)};
  rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = offset;
  return list;
}

} // namespace

class topic::client {
public:
  client(rd_kafka_type_t type, const std::string& brokers, property_map properties) {
    properties.insert({{"bootstrap.servers", brokers}, {"log_level", "2"}});
    if (type == RD_KAFKA_PRODUCER)
      properties.insert({{"enable.idempotence", "true"}, {"message.max.bytes", "100000000"}});

    std::array<char, 512> error{};
    kafka::conf_ptr conf{rd_kafka_conf_new()};
    for (const auto& [name, value] : properties)
      if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), error.data(), error.size()) !=
          RD_KAFKA_CONF_OK)
        throw std::runtime_error{error.data()};
    rd_kafka_conf_set_opaque(conf.get(), this);
    rd_kafka_conf_set_dr_msg_cb(conf.get(), note_delivery);
    handle_.reset(rd_kafka_new(type, conf.release(), error.data(), error.size()));
    if (!handle_)
      throw std::runtime_error{error.data()};
  }

  [[nodiscard]] rd_kafka_t* get() const { return handle_.get(); }

  /// A view of no data at all is a tombstone.
  void produce(const std::string& topic, int partition, std::string_view payload,
               std::int64_t time_ms = 0, std::string_view key = {}) const {
    const auto enqueue = [&] {
      return rd_kafka_producev(get(), RD_KAFKA_VTYPE_TOPIC, topic.c_str(), RD_KAFKA_VTYPE_PARTITION,
                               partition, RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY,
                               RD_KAFKA_VTYPE_VALUE, payload.data(), payload.size(),
                               RD_KAFKA_VTYPE_KEY, key.data(), key.size(), RD_KAFKA_VTYPE_TIMESTAMP,
                               time_ms, RD_KAFKA_VTYPE_END);
    };
    auto error = enqueue();
    for (; error == RD_KAFKA_RESP_ERR__QUEUE_FULL; error = enqueue())
      rd_kafka_poll(get(), 10);
    require(error);
  }

  void flush() const {
    require(rd_kafka_flush(get(), timeout_ms));
    require(delivery_error_);
  }

  /// Makes one of librdkafka's admin calls for one item, and waits for the answer.
  template <class Item>
  event_ptr administer(auto call, Item* item) const {
    const kafka::queue_ptr answers{rd_kafka_queue_new(get())};
    call(get(), &item, 1, nullptr, answers.get());
    return event_ptr{rd_kafka_queue_poll(answers.get(), timeout_ms)};
  }

private:
  static void note_delivery(rd_kafka_t*, const rd_kafka_message_t* message, void* self) {
    if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR)
      static_cast<client*>(self)->delivery_error_ = message->err;
  }

  rd_kafka_resp_err_t delivery_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  kafka::client_ptr handle_;
};

topic::topic(std::string brokers, int partitions, const property_map& properties,
             const property_map& settings, std::string name)
    : brokers_{std::move(brokers)}, name_{std::move(name)}, properties_{properties},
      producer_{std::make_unique<client>(RD_KAFKA_PRODUCER, brokers_, properties)} {
  create(partitions, settings);
}

void topic::create(int partitions, const property_map& settings) {
  const owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wanted{
      rd_kafka_NewTopic_new(name_.c_str(), partitions, 1, nullptr, 0)};
  for (const auto& [setting, value] : settings)
    require(rd_kafka_NewTopic_set_config(wanted.get(), setting.c_str(), value.c_str()));
  const event_ptr answer = producer_->administer(rd_kafka_CreateTopics, wanted.get());
  require(answer ? rd_kafka_event_error(answer.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT);
  std::size_t count = 0;
  require(rd_kafka_topic_result_error(*rd_kafka_CreateTopics_result_topics(answer.get(), &count)));

  await_leaders(partitions);
}

// The controller answers before the broker leads the new partitions.
void topic::await_leaders(int partitions) {
  for (int partition = 0; partition < partitions; ++partition) {
    bool has_asked = false;
    const auto is_led = [&] {
      std::int64_t first = 0;
      std::int64_t end = 0;
      if (std::exchange(has_asked, true)) // It would keep what it has heard for minutes.
        producer_ = std::make_unique<client>(RD_KAFKA_PRODUCER, brokers_, properties_);
      return rd_kafka_query_watermark_offsets(producer_->get(), name_.c_str(), partition, &first,
                                              &end, 200) == RD_KAFKA_RESP_ERR_NO_ERROR;
    };
    if (!eventually(is_led))
      require(RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE);
  }
}

topic::~topic() {
  remove();
}

void topic::grow_to(int partitions) {
  flush();
  const owned<rd_kafka_NewPartitions_t, rd_kafka_NewPartitions_destroy> wanted{
      rd_kafka_NewPartitions_new(name_.c_str(), static_cast<std::size_t>(partitions), nullptr, 0)};
  producer_->administer(rd_kafka_CreatePartitions, wanted.get());
  await_leaders(partitions);
}

void topic::recreate(int partitions) {
  flush();
  remove();
  producer_ = std::make_unique<client>(RD_KAFKA_PRODUCER, brokers_, properties_);
  create(partitions, {});
}

void topic::remove() const {
  const owned<rd_kafka_DeleteTopic_t, rd_kafka_DeleteTopic_destroy> unwanted{
      rd_kafka_DeleteTopic_new(name_.c_str())};
  producer_->administer(rd_kafka_DeleteTopics, unwanted.get());
}

void topic::send(int partition, std::string_view payload, std::string_view key) {
  producer_->produce(name_, partition, payload.empty() ? "" : payload, time_.count(), key);
  rd_kafka_poll(producer_->get(), 0); // Reports that nobody takes hold on to their messages.
}

void topic::send_tombstone(int partition) {
  producer_->produce(name_, partition, {});
}

void topic::flush() {
  producer_->flush();
}

void topic::send_transaction(int partition, const std::vector<std::string>& payloads, ending how) {
  flush();
  const client writer{RD_KAFKA_PRODUCER, brokers_, {{"transactional.id", unique_name()}}};
  require(rd_kafka_init_transactions(writer.get(), timeout_ms));
  require(rd_kafka_begin_transaction(writer.get()));
  for (const std::string& payload : payloads)
    writer.produce(name_, partition, payload);
  writer.flush(); // An abort would drop the messages that have not left yet.
  require(how == ending::commit ? rd_kafka_commit_transaction(writer.get(), timeout_ms)
                                : rd_kafka_abort_transaction(writer.get(), timeout_ms));
}

void topic::expire_before(int partition, std::int64_t offset) {
  flush();
  const owned<rd_kafka_DeleteRecords_t, rd_kafka_DeleteRecords_destroy> unwanted{
      rd_kafka_DeleteRecords_new(list_of(name_, partition, offset).get())};
  const event_ptr answer = producer_->administer(rd_kafka_DeleteRecords, unwanted.get());
  require(answer ? rd_kafka_event_error(answer.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT);
  require(rd_kafka_DeleteRecords_result_offsets(answer.get())->elems->err);
}

std::optional<std::int64_t> topic::committed(const std::string& group, int partition) const {
  const client monitor{RD_KAFKA_CONSUMER, brokers_, {{"group.id", group}}};
  const auto list = list_of(name_, partition, RD_KAFKA_OFFSET_INVALID);
  require(rd_kafka_committed(monitor.get(), list.get(), timeout_ms));
  const std::int64_t offset = list->elems->offset;
  return offset < 0 ? std::nullopt : std::optional{offset};
}

} // namespace penstock::test
