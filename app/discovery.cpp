#include "app/discovery.hpp"

#include "config/job_file.hpp"
#include "connectors/formats/formats.hpp"
#include "connectors/kafka/kafka_source.hpp"
#include "connectors/registry.hpp"
#include "core/text.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <future>

namespace penstock {
namespace {

constexpr std::int64_t messages_in_a_sample = 50;
/// The others are only listed.
constexpr std::size_t most_sampled_topics = 300;
/// Each first fetch waits for the brokers.
constexpr std::size_t readers = 8;
constexpr int most_listings = 4;
constexpr std::chrono::seconds poll_patience{2};
constexpr int most_silent_polls = 15;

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

/// A topic that is deleted meanwhile spoils one answer.
extent_map list_partitions(const stream_config& stream) {
  for (int listings = 1;; ++listings) {
    const auto input = open_kafka_source(stream, stream.group);
    for (const diagnostic& problem : input->check())
      if (problem.level == severity::error)
        throw failure{problem};
    try {
      return input->extents();
    } catch (const failure&) {
      if (listings == most_listings)
        throw;
    }
  }
}

void read_sample(topic_sample& sample, source& input, stream_config stream,
                 const partition_id& partition, extent offsets) {
  stream.topics = {partition.topic};
  input.read(
      {{std::make_shared<const claim>(claim{partition}),
        position{std::max(offsets.first, offsets.end - messages_in_a_sample)}, offsets.end}});
  for (int silent = 0; silent < most_silent_polls;) {
    const std::vector<parcel> arrived = input.poll(true, poll_patience).parcels;
    for (const parcel& each : arrived) {
      for (const parcel::message& entry : each.messages)
        note_message(sample, stream, entry.payload);
      if (each.problem)
        throw failure{*each.problem};
      if (each.at_end)
        return;
    }
    if (arrived.empty()) { // A topic that is gone is silent too, and this throws for it.
      ++silent;
      std::ignore = open_kafka_source(stream, stream.group)->extents();
    }
  }
  throw failure{{.what = "its messages do not come"}};
}

} // namespace

std::map<std::string, topic_sample> sample_topics(const stream_config& stream) {
  const extent_map extents = list_partitions(stream);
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
    auto input = open_kafka_source(stream, stream.group);
    for (std::size_t at = next++; at < wanted.size(); at = next++) {
      const auto& [partition, offsets] = wanted[at];
      try {
        read_sample(samples.at(partition.topic), *input, stream, partition, offsets);
      } catch (const failure& refused) {
        spdlog::warn("topic {} is only listed: {}", partition.topic,
                     printable(refused.problem().what));
        input = open_kafka_source(stream, stream.group);
      }
    }
  };
  std::vector<std::future<void>> running;
  while (running.size() < std::min(readers, wanted.size()))
    running.push_back(std::async(std::launch::async, read_some));
  for (std::future<void>& each : running)
    each.get();
  return samples;
}

std::vector<table_schema> list_all_tables(const endpoint& server,
                                          const std::vector<std::string>& databases) {
  const auto link = open_target(server, "discovery");
  if (!databases.empty() && std::ranges::all_of(databases, is_plain_name)) {
    std::vector<rule> rules;
    rules.reserve(databases.size());
    for (const std::string& name : databases)
      rules.push_back({.from = {name, "*"}});
    std::vector<table_schema> some = link->describe(rules);
    if (std::ranges::all_of(databases, [&](const std::string& name) {
          return std::ranges::any_of(
              some, [&](const table_schema& each) { return each.name.database == name; });
        }))
      return some;
  }
  return link->describe(std::vector<rule>{{.from = {"*", "*"}}});
}

} // namespace penstock
