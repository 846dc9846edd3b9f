#include "connectors/registry.hpp"

#include "connectors/file/file_source.hpp"
#include "connectors/formats/formats.hpp"
#include "connectors/kafka/kafka_source.hpp"
#include "connectors/mysql/mysql_target.hpp"
#include "connectors/sqlite/sqlite_target.hpp"
#include "connectors/stream_set.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>

namespace penstock {

std::unique_ptr<source> open_source(const job& plan) {
  if (plan.streams.empty())
    throw failure{{.what = "the job has no [stream]",
                   .effect = "there is nothing to read",
                   .fix = "add a [stream] with `format`, and `brokers` and `topics` or `files`; "
                          "only commands that do not follow changes need none"}};
  std::vector<named_stream> streams;
  streams.reserve(plan.streams.size());
  for (const stream_config& each : plan.streams)
    streams.push_back({each.prefix(), each.files.empty() ? open_kafka_source(each, each.group)
                                                         : open_file_source(each)});
  return join_streams(std::move(streams));
}

unpacker open_unpacker(const job& plan, const partition_id& partition,
                       const std::vector<const catalog*>& tables, std::set<std::string> skips) {
  const stream_config& stream = plan.stream_of(partition);
  return {tables,
          make_decoder(stream),
          {std::move(skips), stream.max_message_bytes, plan.source_of(partition),
           plan.sync ? std::optional{plan.sync->role} : std::nullopt}};
}

std::unique_ptr<target> open_target(const endpoint& address, const std::string& job_name) {
  static const std::map<std::string, decltype(&open_target)> schemes{
      {"mariadb", open_mysql_target},
      {"mysql", open_mysql_target},
      {"sqlite", open_sqlite_target},
  };
  const auto found = schemes.find(address.scheme);
  if (found == schemes.end())
    throw failure{{
        .where = address.location,
        .what = fmt::format("there is no connector for `{}:` URLs", address.scheme),
        .effect = "nothing was written",
        .fix = fmt::format("use one of: {}", fmt::join(std::views::keys(schemes), ", ")),
    }};
  return found->second(address, job_name);
}

} // namespace penstock
