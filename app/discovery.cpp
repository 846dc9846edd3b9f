#include "app/discovery.hpp"

#include "connectors/formats/formats.hpp"
#include "connectors/kafka/kafka_source.hpp"
#include "connectors/partition_reader.hpp"
#include "connectors/registry.hpp"

#include <atomic>
#include <future>

namespace penstock {
namespace {

constexpr std::int64_t messages_in_a_sample = 50;
/// The others are only listed.
constexpr std::size_t most_sampled_topics = 300;
/// Each first fetch waits for the brokers.
constexpr std::size_t readers = 8;

void note_message(topic_sample& sample, stream_config stream, std::string_view payload) {
  if (sample.format.empty())
    sample.format = recognise_format(payload);
  if (sample.format.empty())
    return;
  stream.format = sample.format;
  try {
    const auto format = make_decoder(stream);
    for (const event& each : format->decode(payload)) {
      if (each.has_row()) {
        sample.tables.insert({std::string{each.database}, std::string{each.table}});
        sample.lacks_types = sample.lacks_types || format->reliance() == type_reliance::scales;
      } else if (each.action == event::kind::ddl) {
        sample.altered_databases.emplace(each.database);
      }
    }
  } catch (const failure&) { // NOLINT(bugprone-empty-catch): `inspect` tells what is wrong with it.
  }
}

} // namespace

std::map<std::string, topic_sample> sample_topics(const stream_config& stream) {
  const extent_map extents = open_kafka_source(stream, stream.group)->extents();
  std::map<std::string, topic_sample> samples;
  std::vector<std::pair<partition_id, extent>> wanted;
  for (const auto& [partition, offsets] : extents) {
    topic_sample& sample = samples[partition.topic];
    if (sample.messages == 0 && offsets.end > offsets.first && wanted.size() < most_sampled_topics)
      wanted.emplace_back(partition, offsets);
    ++sample.partitions;
    sample.messages += offsets.end - offsets.first;
  }

  std::atomic<std::size_t> next = 0;
  const auto read_some = [&] {
    const auto input = open_kafka_source(stream, stream.group);
    for (std::size_t at = next++; at < wanted.size(); at = next++) {
      const auto& [partition, offsets] = wanted[at];
      topic_sample& sample = samples.at(partition.topic);
      read_partition(*input,
                     {std::make_shared<const claim>(claim{partition}),
                      position{std::max(offsets.first, offsets.end - messages_in_a_sample)},
                      offsets.end},
                     [&](position, std::string_view payload) {
                       note_message(sample, stream, payload);
                       return true;
                     });
    }
  };
  std::vector<std::future<void>> running;
  while (running.size() < std::min(readers, wanted.size()))
    running.push_back(std::async(std::launch::async, read_some));
  for (std::future<void>& each : running)
    each.get();
  return samples;
}

std::vector<table_schema> list_all_tables(const endpoint& server) {
  return open_target(server, "discovery")->describe(std::vector<rule>{{.from = {"*", "*"}}});
}

} // namespace penstock
