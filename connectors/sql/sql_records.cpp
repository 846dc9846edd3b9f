#include "connectors/sql/sql_records.hpp"

#include "core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>

namespace penstock {
namespace {

using nlohmann::json;
using std::chrono::milliseconds;

enum node_column : std::uint8_t { job_at, node_at, seen_at, record_at };

json encode(const rule& by) {
  return {{"from", json::array({by.from.database, by.from.table})},
          {"to", json::array({by.to.database, by.to.table})},
          {"key", by.key},
          {"drop", by.drop},
          {"exclude", by.exclude},
          {"inserts", by.operations.inserts},
          {"updates", by.operations.updates},
          {"deletes", by.operations.deletes},
          {"sources", by.sources},
          {"placement", by.placement}};
}

rule decode_rule(const json& stored) {
  return {.from = {stored.at("from").at(0), stored.at("from").at(1)},
          .to = {stored.at("to").at(0), stored.at("to").at(1)},
          .key = stored.at("key"),
          .drop = stored.at("drop"),
          .exclude = stored.at("exclude"),
          .operations = {stored.at("inserts"), stored.at("updates"), stored.at("deletes")},
          .sources = stored.value("sources", std::set<std::string>{}),
          .placement = stored.value("placement", std::map<std::string, std::string>{})};
}

json encode(const node_report& report) {
  json partitions = json::array();
  for (const partition_id& partition : report.partitions)
    partitions.push_back(json::array({partition.topic, partition.number}));
  return {{"host", report.host},     {"process", report.process},
          {"target", report.target}, {"targets", report.target_count},
          {"member", report.member}, {"state", to_string(report.doing)},
          {"cause", report.cause},   {"lasted_ms", report.lasted.count()},
          {"partitions", partitions}};
}

node_report decode_report(std::string_view node, const json& stored) {
  node_report report{
      .node = std::string{node},
      .host = stored.at("host"),
      .process = stored.at("process"),
      .target = stored.at("target"),
      .target_count = stored.at("targets"),
      .member = stored.at("member"),
      // A later release, in a rolling upgrade, may have more to say.
      .doing = parse_activity(stored.at("state").get<std::string>()).value_or(activity::running),
      .cause = stored.at("cause"),
      .lasted = milliseconds{stored.at("lasted_ms").get<std::int64_t>()}};
  for (const json& partition : stored.at("partitions"))
    report.partitions.push_back({partition.at(0), partition.at(1)});
  return report;
}

std::string to_text(const json& given) {
  return given.dump(-1, ' ', false, json::error_handler_t::replace);
}

template <class Read>
auto decoded(const table& own, value text, Read read) {
  try {
    return read(json::parse(text.bytes()));
  } catch (const json::exception&) {
    throw failure{{.where = to_string(own.name),
                   .what = "this job's record is not as Penstock wrote it",
                   .effect = "nothing more is written",
                   .fix = "delete the job's rows from this table; the next run writes them anew"}};
  }
}

} // namespace

sql_records::sql_records(engine& server, const own_tables& own, std::string job,
                         std::function<bool()> are_there)
    : server_{&server}, own_{&own}, job_{std::move(job)}, are_there_{std::move(are_there)},
      rows_{server.session(), server.speech()} {}

std::optional<job_history> sql_records::read_history(const std::string& job_name) {
  const std::vector<row> found = rows_of(own_->jobs, job_name);
  if (found.empty())
    return std::nullopt;
  return decoded(own_->jobs, found[0][1], [](const json& stored) {
    job_history history{.target = stored.at("target"),
                        .first_partitions = stored.at("first_partitions")};
    for (const json& entry : stored.at("rules"))
      history.rules.push_back(decode_rule(entry));
    return history;
  });
}

void sql_records::write_history(const job_history& history) {
  json record{{"target", history.target},
              {"first_partitions", history.first_partitions},
              {"rules", json::array()}};
  for (const rule& by : history.rules)
    record["rules"].push_back(encode(by));
  rows_.write(own_->jobs, std::array{row{std::array{value{job_}, value{to_text(record)}}}});
}

void sql_records::announce(const node_report& report) {
  rows_.write(own_->nodes, std::array{row{std::array{value{job_}, value{report.node},
                                                     value{std::to_string(now().count())},
                                                     value{to_text(encode(report))}}}});
}

std::vector<heartbeat> sql_records::list_heartbeats() {
  const std::vector<row> found = rows_of(own_->nodes, job_);
  const milliseconds read_at = now();
  std::vector<heartbeat> all;
  for (const row& stored : found) {
    const milliseconds at{parse_number<std::int64_t>(stored[seen_at].bytes()).value()};
    all.push_back({decoded(own_->nodes, stored[record_at],
                           [&](const json& record) {
                             return decode_report(stored[node_at].bytes(), record);
                           }),
                   at, read_at - at});
  }
  return all;
}

void sql_records::forget(const std::string& node) {
  rows_.remove(own_->nodes, std::array{row_key{std::array{value{job_}, value{node}}}});
}

milliseconds sql_records::now() {
  const auto answer = server_->session().run({std::string{server_->speech().clock()}});
  return milliseconds{parse_number<std::int64_t>(answer.at(0)[0].bytes()).value()};
}

std::vector<row> sql_records::rows_of(const table& own, const std::string& job_name) {
  if (!are_there_())
    return {};
  statement query = rows_.select(own);
  server_->speech().append_value(query << "job = ", own.columns[job_at], job_name);
  return rows_.fetch(own, query);
}

} // namespace penstock
