#include "core/bottleneck.hpp"

#include <fmt/core.h>

#include <array>

namespace penstock {

std::string_view to_string(flow_stage stage) {
  constexpr std::array<std::string_view, 5> names{"none", "stream", "intake", "routing", "target"};
  return names.at(static_cast<std::size_t>(stage));
}

bottleneck find_bottleneck(const flow_facts& facts) {
  using enum flow_stage;
  constexpr double most = 0.7;
  if (!facts.target_trouble.empty())
    return {target, facts.target_trouble, true};
  if (!facts.stopped_partition.empty())
    return {routing, facts.stopped_partition, true};
  if (!facts.stream_trouble.empty())
    return {stream, facts.stream_trouble, true};
  if (facts.valve.is_paused)
    return {intake, "this node is paused", true};
  if (!facts.is_behind)
    return {none, "it keeps up with the stream"};
  if (facts.lanes_busy > most)
    return {target, "the target's lanes are writing nearly all the time"};
  if (const auto& rate = facts.valve.messages_per_second)
    return {intake, fmt::format("this node is throttled to {} message{} a second", *rate,
                                *rate == 1 ? "" : "s")};
  if (facts.credit_used > most)
    return {routing, "messages wait to be decoded, or for earlier changes to their rows"};
  return {stream, "the target has time to spare, and waits for messages"};
}

} // namespace penstock
