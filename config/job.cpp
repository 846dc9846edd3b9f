#include "config/job.hpp"

#include "core/assert.hpp"
#include "core/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace penstock {

partitioning job::spread() const {
  partitioning weakest = streams.size() == 1 ? partitioning::single : partitioning::by_table;
  for (const stream_config& stream : streams)
    weakest = std::min(weakest, stream.spread);
  return streams.empty() ? partitioning::by_key : weakest;
}

std::vector<std::string> job::source_names() const {
  std::vector<std::string> names;
  names.reserve(sources.size());
  for (const endpoint& each : sources)
    names.push_back(each.name);
  for (const stream_config& stream : streams) {
    if (stream.sources.empty())
      return {};
    for (const std::string& source : std::views::values(stream.sources))
      if (std::ranges::count(names, source) == 0)
        names.push_back(source);
  }
  return names;
}

const stream_config& job::stream_of(const partition_id& partition) const {
  const auto found = std::ranges::find_if(streams, [&](const stream_config& stream) {
    return partition.topic.starts_with(stream.prefix());
  });
  PENSTOCK_ASSERT(found != streams.end());
  return *found;
}

std::string job::source_of(const partition_id& partition) const {
  const stream_config& stream = stream_of(partition);
  const std::string topic = partition.topic.substr(stream.prefix().size());
  if (const auto exact = stream.sources.find(topic); exact != stream.sources.end())
    return exact->second;

  std::set<std::string> matching;
  for (const auto& [pattern, source] : stream.sources)
    if (glob_matches({.table = pattern}, {.table = topic}))
      matching.insert(source);
  if (matching.size() != 1 && !stream.sources.empty())
    throw failure{{.where = stream.location,
                   .what = fmt::format("`source` gives {} for {}",
                                       matching.empty() ? "no source" : "several sources", topic),
                   .effect = "its messages are not applied",
                   .fix = "name it there, with the source that it comes from"}};
  return matching.empty() ? "" : *matching.begin();
}

bucket_set job::buckets() const {
  bucket_set all;
  for (const rule& by : rules) {
    if (!by.sync || by.sync->owner != tenure::by_bucket)
      continue;
    if (!by.sync->formula)
      all.insert({by.sync->unit});
    for (int number = 0; by.sync->formula && number < by.sync->count; ++number)
      all.insert({by.sync->unit, number});
  }
  return all;
}

} // namespace penstock
