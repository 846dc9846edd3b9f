#include "connectors/kafka/membership.hpp"

#include "connectors/kafka/topic_patterns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

namespace penstock::kafka {
namespace {

/// The whole group waits for this long at most.
constexpr std::chrono::seconds handover_patience{3};

/// Nothing for an error that passes.
std::optional<std::string> remedy_for(rd_kafka_resp_err_t error) {
  switch (error) {
  case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    return "grant this client Read on the group";
  case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    return "grant this client Read on the topics";
  case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
    return "set session.timeout.ms in `properties` to what the brokers allow";
  case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
  case RD_KAFKA_RESP_ERR_INVALID_GROUP_ID:
    return "give the job a `name` that no other program uses as its group";
  case RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID:
    return "give each node its own group.instance.id";
  default:
    return std::nullopt;
  }
}

} // namespace

membership::membership(const stream_config& stream, const std::string& group,
                       std::shared_ptr<client_log> log)
    : location_{stream.location}, group_{group}, member_{stream, group, std::move(log)},
      events_{rd_kafka_queue_get_consumer(member_.get())} {
  rd_kafka_poll_set_consumer(member_.get());
  const partition_list topics{rd_kafka_topic_partition_list_new(0)};
  for (const std::string& topic : subscription(stream))
    rd_kafka_topic_partition_list_add(topics.get(), topic.c_str(), RD_KAFKA_PARTITION_UA);
  if (const auto error = rd_kafka_subscribe(member_.get(), topics.get()))
    throw failure{{.where = location_,
                   .what = fmt::format("cannot subscribe: {}", rd_kafka_err2str(error)),
                   .fix = "correct `topics`"}};
}

membership::news membership::poll(std::chrono::milliseconds patience) {
  if (recalled_until_ && std::chrono::steady_clock::now() >= *recalled_until_)
    hand_back();
  if (std::exchange(has_handed_back_, false))
    return news::replaced;
  auto wait_ms = static_cast<int>(patience.count());
  while (const event_ptr event{rd_kafka_queue_poll(events_.get(), wait_ms)}) {
    wait_ms = 0;
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE)
      return rebalance(event.get());
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_ERROR)
      report(event.get());
  }
  return news::none;
}

void membership::hand_back() {
  if (!std::exchange(recalled_until_, std::nullopt))
    return;
  share_.clear();
  rd_kafka_assign(member_.get(), nullptr);
  has_handed_back_ = true;
}

bool membership::has(const partition_id& partition) const {
  return std::ranges::binary_search(share_, partition);
}

void membership::commit(const checkpoint_map& reached) {
  const partition_list offsets{rd_kafka_topic_partition_list_new(0)};
  for (const auto& [partition, stored] : reached)
    if (has(partition))
      rd_kafka_topic_partition_list_add(offsets.get(), partition.topic.c_str(), partition.number)
          ->offset = stored.resume_at.offset;
  if (offsets->cnt > 0)
    rd_kafka_commit(member_.get(), offsets.get(), /*async=*/1);
}

membership::news membership::rebalance(rd_kafka_event_t* event) {
  if (rd_kafka_event_error(event) != RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    recalled_until_ = std::chrono::steady_clock::now() + handover_patience;
    // Partitions that are lost may be another node's already.
    if (!share_.empty() && rd_kafka_assignment_lost(member_.get()) == 0)
      return news::recalled;
    hand_back();
    return news::none;
  }
  share_.clear();
  const auto release = [this](char* text) { rd_kafka_mem_free(member_.get(), text); };
  const std::unique_ptr<char, decltype(release)> id{rd_kafka_memberid(member_.get()), release};
  name_ = id ? id.get() : "";
  const auto* given = rd_kafka_event_topic_partition_list(event);
  for (const auto& entry : std::span{given->elems, static_cast<std::size_t>(given->cnt)})
    share_.push_back({.topic = entry.topic, .number = entry.partition});
  std::ranges::sort(share_);
  // The group counts them as this member's whether or not its client fetches them.
  rd_kafka_assign(member_.get(), partition_list{rd_kafka_topic_partition_list_new(0)}.get());
  return news::replaced;
}

void membership::report(rd_kafka_event_t* error) const {
  const auto fatal = rd_kafka_fatal_error(member_.get(), nullptr, 0);
  const bool is_fatal = fatal != RD_KAFKA_RESP_ERR_NO_ERROR;
  const auto code = is_fatal ? fatal : rd_kafka_event_error(error);
  if (const auto fix = remedy_for(code); fix || is_fatal)
    throw failure{{.where = location_,
                   .what = fmt::format("cannot be in the consumer group {}: {}", group_,
                                       rd_kafka_err2str(code)),
                   .fix = fix.value_or("run again")}};
  // librdkafka's own errors are negative, and it has logged them already.
  if (code > RD_KAFKA_RESP_ERR_NO_ERROR)
    member_.log().warn(rd_kafka_err2name(code), rd_kafka_event_error_string(error));
}

} // namespace penstock::kafka
