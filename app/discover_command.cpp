#include "app/commands.hpp"
#include "app/discovery.hpp"
#include "app/report.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock {
namespace {

using lines = std::vector<std::vector<std::string>>;

json list_topics(stream_config stream, lines& shown) {
  stream.topics = {"*"};
  json listed = json::array();
  for (const auto& [name, sample] : sample_topics(stream)) {
    std::vector<std::string> tables;
    tables.reserve(sample.tables.size());
    for (const table_name& each : sample.tables)
      tables.push_back(to_string(each));
    listed.push_back({{"name", name},
                      {"partitions", sample.partitions},
                      {"messages", sample.messages},
                      {"format", sample.format.empty() ? json() : json(sample.format)},
                      {"tables", tables}});
    shown.push_back({name, std::to_string(sample.partitions), std::to_string(sample.messages),
                     sample.format, fmt::to_string(fmt::join(tables, ", "))});
  }
  return listed;
}

json list_tables(const endpoint& server, lines& shown) {
  json listed = json::array();
  for (const table_schema& each : list_all_tables(server)) {
    json columns = json::array();
    for (const column& slot : each.columns)
      columns.push_back(slot.name);
    std::vector<std::string> key;
    for (const unique_key& index : each.unique_keys)
      for (const key_part& part : index.primary ? index.parts : std::vector<key_part>{})
        key.push_back(each.columns[part.column].name);
    listed.push_back({{"name", to_string(each.name)}, {"columns", columns}, {"key", key}});
    shown.push_back({server.name, to_string(each.name), fmt::to_string(fmt::join(key, ", "))});
  }
  return listed;
}

} // namespace

exit_status discover_command(const invocation& call) {
  preflight job{call};
  if (!job.passed())
    return give_up(call, job.problems);

  json result{{"topics", json::array()}, {"sources", json::object()}, {"targets", json::object()}};
  lines topics{{"TOPIC", "PARTITIONS", "MESSAGES", "FORMAT", "TABLES"}};
  lines tables{{"SERVER", "TABLE", "PRIMARY KEY"}};
  if (job.plan->reads_kafka())
    job.attempt({}, [&] { result["topics"] = list_topics(job.plan->streams.front(), topics); });
  for (const auto& [group, servers] :
       {std::pair{"sources", &job.plan->sources}, std::pair{"targets", &job.plan->targets}})
    for (const endpoint& each : *servers)
      job.attempt(each.location,
                  [&, kind = group] { result[kind][each.name] = list_tables(each, tables); });

  print_problems(job.problems);
  print_result(call, std::move(result), job.problems,
               (topics.size() > 1 ? tabulate(topics) + "\n" : "") + tabulate(tables));
  return job.passed() ? exit_status::done : exit_status::refused;
}

} // namespace penstock
