#include "core/partition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace penstock {

std::string to_string(const partition_id& partition) {
  if (partition.number == partition_id::whole_file)
    return partition.topic;
  return fmt::format("{}:{}", partition.topic, partition.number);
}

std::string message_address(const partition_id& partition, std::int64_t offset) {
  if (offset == no_offset)
    return to_string(partition);
  return fmt::format("{}@{}", to_string(partition), offset);
}

std::string message_location(const partition_id& partition, std::int64_t offset) {
  if (partition.number == partition_id::whole_file)
    return fmt::format("{}:{} (offset {})", partition.topic, offset + 1, offset);
  return fmt::format("topic {} partition {} offset {}", partition.topic, partition.number, offset);
}

bool has_passed(const checkpoint_map& stored, const extent_map& ends) {
  return std::ranges::all_of(ends, [&](const auto& entry) {
    const auto& [partition, offsets] = entry;
    const auto found = stored.find(partition);
    return (found == stored.end() ? offsets.first : found->second.resume_at.offset) >= offsets.end;
  });
}

checkpoint_map lowest_of(std::span<const checkpoint_map> by_target) {
  checkpoint_map lowest = by_target.front();
  for (const checkpoint_map& other : by_target.subspan(1)) {
    std::erase_if(lowest, [&](const auto& entry) { return !other.contains(entry.first); });
    for (auto& [partition, point] : lowest) {
      const checkpoint& rival = other.at(partition);
      if (rival.resume_at.offset < point.resume_at.offset)
        std::tie(point.resume_at, point.passage) = std::tie(rival.resume_at, rival.passage);
      if (point.stopped.empty())
        point.stopped = rival.stopped;
    }
  }
  return lowest;
}

} // namespace penstock
