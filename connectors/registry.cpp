#include "connectors/registry.hpp"

#include "connectors/elasticsearch/search_store.hpp"
#include "connectors/file/file_source.hpp"
#include "connectors/formats/formats.hpp"
#include "connectors/hbase/hbase_target.hpp"
#include "connectors/jsonl/jsonl_sink.hpp"
#include "connectors/kafka/kafka_source.hpp"
#include "connectors/mysql/mysql_target.hpp"
#include "connectors/oracle/oracle_target.hpp"
#include "connectors/postgresql/postgresql_target.hpp"
#include "connectors/sqlite/sqlite_target.hpp"
#include "connectors/stream_set.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>

namespace penstock {

namespace {

struct connector {
  decltype(&open_target) open;
  /// Its URL names a file or a folder, and no server.
  bool is_local = false;
  /// It checks them itself.
  bool has_options = false;
  bool has_search = false;
};

const std::map<std::string, connector> schemes{
    {"elasticsearch", {.open = open_elasticsearch_target, .has_options = true}},
    {"hbase", {.open = open_hbase_target, .has_search = true}},
    {"jsonl", {.open = open_jsonl_target, .is_local = true, .has_options = true}},
    {"mariadb", {.open = open_mysql_target}},
    {"mysql", {.open = open_mysql_target}},
    {"oceanbase", {.open = open_mysql_target}},
    {"opensearch", {.open = open_elasticsearch_target, .has_options = true}},
    {"oracle", {.open = open_oracle_target}},
    {"postgres", {.open = open_postgresql_target}},
    {"postgresql", {.open = open_postgresql_target}},
    {"sqlite", {.open = open_sqlite_target, .is_local = true}},
    {"tidb", {.open = open_mysql_target}},
};

void require_fit(const endpoint& address, const connector& kind) {
  const auto refuse = [&](std::string what, std::string fix) {
    throw failure{{address.location, std::move(what), "nothing was written", std::move(fix)}};
  };
  if (address.file.empty() == kind.is_local)
    refuse(
        kind.is_local ? "the URL names no file" : "the URL names no server",
        fmt::format("write it as {}:{}", address.scheme, kind.is_local ? "PATH" : "//HOST:PORT"));
  if ((!address.options.empty() && !kind.has_options) || (address.search && !kind.has_search))
    refuse(fmt::format("`{}:` URLs take no `{}`", address.scheme,
                       address.search ? "search" : "options"),
           "remove it");
}

} // namespace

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
  const auto found = schemes.find(address.scheme);
  if (found == schemes.end())
    throw failure{{
        .where = address.location,
        .what = fmt::format("there is no connector for `{}:` URLs", address.scheme),
        .effect = "nothing was written",
        .fix = fmt::format("use one of: {}", fmt::join(std::views::keys(schemes), ", ")),
    }};
  require_fit(address, found->second);
  return found->second.open(address, job_name);
}

} // namespace penstock
