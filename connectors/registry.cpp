#include "connectors/registry.hpp"

#include "connectors/file/file_source.hpp"
#include "connectors/kafka/kafka_source.hpp"
#include "connectors/mysql/mysql_target.hpp"
#include "connectors/sqlite/sqlite_target.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>

namespace penstock {

std::unique_ptr<source> open_source(const job& plan) {
  if (!plan.stream)
    throw failure{{.what = "the job has no [stream]",
                   .effect = "there is nothing to read",
                   .fix = "add a [stream] with `format`, and `brokers` and `topics` or `files`; "
                          "only `verify` and `repair` need none"}};
  return plan.stream->files.empty() ? open_kafka_source(*plan.stream, plan.name)
                                    : open_file_source(*plan.stream);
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
