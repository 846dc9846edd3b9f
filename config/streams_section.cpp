#include "config/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

void read_named_stream(const setting& member, job& plan) {
  if (!is_plain_name(member.key()))
    member.refuse("cannot name a stream", plain_name_advice);
  const stream_config& added = plan.streams.emplace_back(read_stream(member, member.key(), plan));

  for (const stream_config& earlier : std::span{plan.streams}.first(plan.streams.size() - 1)) {
    if (earlier.files.empty() != added.files.empty())
      member.refuse(fmt::format("and `{}` are not both Kafka or both files", earlier.name),
                    "give the files a job of their own");
    if (added.files.empty() && earlier.brokers == added.brokers &&
        (earlier.group == added.group ||
         std::ranges::find_first_of(earlier.topics, added.topics) != earlier.topics.end()))
      member.refuse(
          fmt::format("has the `group` or a topic of `{}`, on the same brokers", earlier.name),
          "give each stream its own");
  }
}

/// A source without a stream would be copied once, and then fall behind in silence.
void check_coverage(const setting& group, const job& plan) {
  std::set<std::string> covered;
  for (const stream_config& stream : plan.streams) {
    if (stream.sources.empty() && plan.streams.size() > 1)
      group.refuse(fmt::format("does not say which source `{}` comes from", stream.name),
                   R"(add source = "NAME" to it, or name it as its source is)");
    if (stream.sources.empty())
      return;
    for (const std::string& source : std::views::values(stream.sources))
      covered.insert(source);
  }
  for (const endpoint& each : plan.sources)
    if (!covered.contains(each.name))
      group.refuse(fmt::format("does not cover the source `{}`, whose changes would never arrive",
                               each.name),
                   "add a stream for it, or name it under a stream's `source`");
}

} // namespace

void read_streams(const section& top, job& plan) {
  top.read("stream", [&](const setting& given) {
    plan.streams.push_back(read_stream(given, "", plan));
    check_coverage(given, plan);
  });
  top.read("streams", [&](const setting& group) {
    if (top.has("stream"))
      group.refuse("cannot stand beside [stream]",
                   "give that stream a name too; it then starts afresh");
    const toml::table* members = group.node().as_table();
    if (members == nullptr || members->empty() || members->contains("format"))
      group.refuse("needs a named section for each stream",
                   "write [streams.NAME], or [stream] for only one");
    group.read_members([&](const setting& member) { read_named_stream(member, plan); });
    check_coverage(group, plan);
  });
}

} // namespace penstock
