#include "connectors/kafka/survey.hpp"

#include "connectors/kafka/request.hpp"
#include "connectors/kafka/topic_patterns.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>
#include <span>

namespace penstock::kafka {
namespace {

/// `topic.blacklist` keeps them out of the subscription, but not out of this answer.
constexpr std::array<std::string_view, 3> internal_topics{
    "__consumer_offsets", "__transaction_state", "__share_group_state"};

struct topic_outline {
  std::int32_t partitions = 0;
  std::optional<diagnostic> problem;
};

topic_outline outline(client& asker, const stream_config& stream, const std::string& topic) {
  topic_outline found;
  const auto refuse = [&](std::string_view what, std::string fix) {
    found.problem = {.where = stream.location,
                     .what = fmt::format("topic {} {}", topic, what),
                     .fix = std::move(fix)};
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  insist(asker, stream, [&](int timeout_ms) {
    const rd_kafka_metadata_t* answer = nullptr;
    if (const auto error =
            rd_kafka_metadata(asker.get(), 0, asker.topic(topic), &answer, timeout_ms))
      return error;
    const metadata_ptr metadata{answer};
    if (metadata->topic_cnt != 1)
      return RD_KAFKA_RESP_ERR__BAD_MSG;
    switch (metadata->topics->err) {
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
      return refuse("does not exist", "correct `topics`, or start the producer first");
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
      return refuse("has a name that Kafka does not allow",
                    "list one name or pattern in each pair of quotes");
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
      return refuse("is closed to this client", "grant it Read on the topic");
    default:
      found.partitions = metadata->topics->partition_cnt;
      return metadata->topics->err;
    }
  });
  return found;
}

/// Those that this client may see.
std::map<std::string, std::int32_t> all_topics(const client& asker, const stream_config& stream) {
  std::map<std::string, std::int32_t> found;
  insist(asker, stream, [&](int timeout_ms) {
    const rd_kafka_metadata_t* answer = nullptr;
    if (const auto error = rd_kafka_metadata(asker.get(), 1, nullptr, &answer, timeout_ms))
      return error;
    const metadata_ptr metadata{answer};
    for (const auto& topic :
         std::span{metadata->topics, static_cast<std::size_t>(metadata->topic_cnt)})
      if (std::ranges::count(internal_topics, std::string_view{topic.topic}) == 0)
        found[topic.topic] = topic.partition_cnt;
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  });
  return found;
}

void add_matches(const client& asker, const stream_config& stream, topic_list& found) {
  const auto all = all_topics(asker, stream);
  const auto names = std::views::keys(all);
  for (const std::string& pattern : stream.topics | std::views::filter(is_pattern)) {
    const auto matches = matching(stream, pattern, {names.begin(), names.end()});
    for (const std::string& name : matches)
      found.partition_counts[name] = all.at(name);
    if (matches.empty())
      found.problems.push_back({.where = stream.location,
                                .what = fmt::format("no topic matches {}", pattern),
                                .fix = "correct `topics`, or start the producer first",
                                .level = severity::warning});
  }
  if (found.partition_counts.empty())
    for (diagnostic& problem : found.problems)
      problem.level = severity::error;
}

/// To Kafka, the two edges of a partition are special times. This asks each leader once.
void find_edges(const client& asker, const stream_config& stream, std::int64_t time,
                std::int64_t extent::* edge, extent_map& extents) {
  if (extents.empty())
    return;
  insist(asker, stream, [&](int timeout_ms) {
    const partition_list list{rd_kafka_topic_partition_list_new(0)};
    for (const auto& [partition, unused] : extents)
      rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number)
          ->offset = time;
    if (const auto error = rd_kafka_offsets_for_times(asker.get(), list.get(), timeout_ms))
      return error;
    for (const auto& entry : std::span{list->elems, extents.size()}) {
      if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR)
        return entry.err;
      if (entry.offset < 0 && time < 0)
        return RD_KAFKA_RESP_ERR_OFFSET_NOT_AVAILABLE;
      extent& offsets = extents.at({.topic = entry.topic, .number = entry.partition});
      offsets.*edge = entry.offset < 0 ? offsets.end : entry.offset; // No message is that late.
    }
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  });
}

std::chrono::milliseconds session_timeout(const client& asker) {
  std::array<char, 32> text{};
  std::size_t size = text.size();
  rd_kafka_conf_get(rd_kafka_conf(asker.get()), "session.timeout.ms", text.data(), &size);
  return std::chrono::milliseconds{parse_number<int>(text.data()).value()};
}

} // namespace

topic_list list_topics(client& asker, const stream_config& stream) {
  topic_list found;
  for (const std::string& topic : stream.topics | std::views::filter(std::not_fn(is_pattern))) {
    if (auto [partitions, problem] = outline(asker, stream, topic); problem)
      found.problems.push_back(std::move(*problem));
    else
      found.partition_counts[topic] = partitions;
  }
  if (std::ranges::any_of(stream.topics, is_pattern))
    add_matches(asker, stream, found);
  return found;
}

extent_map find_extents(client& asker, const stream_config& stream) {
  const topic_list topics = list_topics(asker, stream);
  for (const diagnostic& problem : topics.problems)
    if (problem.level == severity::error)
      throw failure{problem};
  extent_map extents;
  for (const auto& [topic, partitions] : topics.partition_counts)
    for (std::int32_t number = 0; number < partitions; ++number)
      extents.try_emplace({.topic = topic, .number = number});
  find_edges(asker, stream, RD_KAFKA_OFFSET_BEGINNING, &extent::first, extents);
  find_edges(asker, stream, RD_KAFKA_OFFSET_END, &extent::end, extents);
  return extents;
}

extent_map narrow_extents(const client& asker, const stream_config& stream, extent_map whole,
                          std::chrono::milliseconds since) {
  find_edges(asker, stream, std::max<std::int64_t>(since.count(), 0), &extent::first, whole);
  for (extent& offsets : std::views::values(whole)) // Messages may have come meanwhile.
    offsets.end = std::max(offsets.first, offsets.end);
  return whole;
}

std::optional<roster> find_roster(const client& asker, const stream_config& stream,
                                  const std::string& group) {
  std::optional<roster> found;
  insist(asker, stream, [&](int timeout_ms) {
    const event_ptr answer = administer(asker, timeout_ms, [&](auto* options, auto* answers) {
      const char* name = group.c_str();
      rd_kafka_DescribeConsumerGroups(asker.get(), &name, 1, options, answers);
    });
    if (const auto error = error_of(answer))
      return error;
    std::size_t count = 0;
    const auto* described = *rd_kafka_DescribeConsumerGroups_result_groups(answer.get(), &count);
    if (const auto error = rd_kafka_error_code(rd_kafka_ConsumerGroupDescription_error(described)))
      return error == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE ? RD_KAFKA_RESP_ERR_NO_ERROR : error;
    found = roster{.grace = session_timeout(asker)};
    for (std::size_t index = 0; index < rd_kafka_ConsumerGroupDescription_member_count(described);
         ++index)
      found->members.emplace(rd_kafka_MemberDescription_consumer_id(
          rd_kafka_ConsumerGroupDescription_member(described, index)));
    return RD_KAFKA_RESP_ERR_NO_ERROR;
  });
  return found;
}

} // namespace penstock::kafka
