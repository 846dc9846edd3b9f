#include "connectors/kafka/retention.hpp"

#include "connectors/kafka/request.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <span>

namespace penstock::kafka {
namespace {

using std::chrono::milliseconds;

/// The settings only decide on warnings.
constexpr int settings_patience_ms = 3000;
/// A reader is close to losing messages once it is this many quarters of the retention behind.
constexpr int close_quarters = 3;

event_ptr describe(const client& asker, const topic_list& topics) {
  std::vector<owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy>> owners;
  std::vector<rd_kafka_ConfigResource_t*> resources;
  for (const std::string& topic : std::views::keys(topics.partition_counts)) {
    owners.emplace_back(rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
    resources.push_back(owners.back().get());
  }
  return administer(asker, settings_patience_ms, [&](auto* options, auto* answers) {
    rd_kafka_DescribeConfigs(asker.get(), resources.data(), resources.size(), options, answers);
  });
}

retention retention_of(const rd_kafka_ConfigResource_t* topic) {
  std::map<std::string_view, std::string_view> settings;
  std::size_t count = 0;
  const auto* const* entries = rd_kafka_ConfigResource_configs(topic, &count);
  for (const auto* entry : std::span{entries, count})
    if (const char* text = rd_kafka_ConfigEntry_value(entry))
      settings[rd_kafka_ConfigEntry_name(entry)] = text;
  const std::string_view policy = settings["cleanup.policy"];
  retention found{.is_compacted = policy.find("compact") != std::string_view::npos};
  if (policy.find("delete") == std::string_view::npos)
    return found;
  if (const auto time = parse_number<std::int64_t>(settings["retention.ms"]); time >= 0)
    found.time = milliseconds{*time};
  found.has_size_limit = parse_number<std::int64_t>(settings["retention.bytes"]) >= 0;
  return found;
}

/// Of one topic's partitions, each from the first message that is not close to being removed.
extent_map safe_extents(const client& asker, const stream_config& stream, const retention& kept,
                        const extent_map& whole) {
  const auto now =
      std::chrono::duration_cast<milliseconds>(std::chrono::system_clock::now().time_since_epoch());
  extent_map safe =
      kept.time ? narrow_extents(asker, stream, whole, now - (*kept.time / 4 * close_quarters))
                : whole;
  for (const auto& [partition, offsets] : whole)
    if (kept.has_size_limit && offsets.first > 0) // It is as large as it gets.
      safe[partition].first =
          std::max(safe[partition].first,
                   offsets.end - ((offsets.end - offsets.first) * close_quarters / 4));
  return safe;
}

} // namespace

retention_map read_retention(const client& asker, const stream_config& stream, topic_list& topics) {
  retention_map found;
  if (topics.partition_counts.empty())
    return found;
  const auto warn = [&](std::string what, std::string effect, std::string fix) {
    topics.problems.push_back(
        {stream.location, std::move(what), std::move(effect), std::move(fix), severity::warning});
  };
  const event_ptr answer = describe(asker, topics);
  auto refusal = error_of(answer);
  std::size_t count = 0;
  const auto* const* described =
      refusal == RD_KAFKA_RESP_ERR_NO_ERROR
          ? rd_kafka_DescribeConfigs_result_resources(answer.get(), &count)
          : nullptr;
  for (const auto* topic : std::span{described, count}) {
    if (const auto error = rd_kafka_ConfigResource_error(topic))
      refusal = error;
    else
      found[rd_kafka_ConfigResource_name(topic)] = retention_of(topic);
  }
  for (const auto& [topic, kept] : found) {
    if (kept.is_compacted)
      warn(fmt::format("topic {} is compacted", topic),
           "a delete or a partial update that is compacted before it is read is lost",
           "set its cleanup.policy to delete, or min.compaction.lag.ms above any lag");
    if (kept.time && *kept.time < std::chrono::hours{1})
      warn(fmt::format("the retention of topic {} is under an hour", topic),
           "a short stop of the job loses changes", "raise its retention.ms");
  }
  if (refusal != RD_KAFKA_RESP_ERR_NO_ERROR)
    warn(fmt::format("cannot tell whether the topics are compacted: {}", rd_kafka_err2str(refusal)),
         "", "grant this client DescribeConfigs on them, or see that cleanup.policy is delete");
  return found;
}

std::vector<diagnostic> warn_of_expiry(client& asker, const stream_config& stream,
                                       const retention_map& topics, const checkpoint_map& stored) {
  std::map<std::string, extent_map> lagging;
  for (const auto& [partition, offsets] : find_extents(asker, stream)) {
    const auto found = stored.find(partition);
    if (found != stored.end() && topics.contains(partition.topic) &&
        found->second.resume_at.offset >= offsets.first &&
        found->second.resume_at.offset < offsets.end)
      lagging[partition.topic][partition] = offsets;
  }
  std::vector<diagnostic> warnings;
  for (const auto& [topic, whole] : lagging) {
    const extent_map safe = safe_extents(asker, stream, topics.at(topic), whole);
    const auto close = std::ranges::find_if(safe, [&](const auto& entry) {
      return stored.at(entry.first).resume_at.offset < entry.second.first;
    });
    if (close != safe.end())
      warnings.push_back(
          {.where = stream.location,
           .what = fmt::format("unread messages of {} are in the last quarter of their retention",
                               to_string(close->first)),
           .effect = "once they are removed, the job stops and their changes are lost",
           .fix = "raise the topic's retention, and let the job catch up",
           .level = severity::warning});
  }
  return warnings;
}

} // namespace penstock::kafka
