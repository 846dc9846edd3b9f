#include "connectors/records/job_codec.hpp"

#include "connectors/held_json.hpp"

namespace penstock {
namespace {

using nlohmann::json;
using std::chrono::milliseconds;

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

} // namespace

json encode(const job_history& history) {
  json record{{"target", history.target},
              {"first_partitions", history.first_partitions},
              {"rules", json::array()}};
  for (const rule& by : history.rules)
    record["rules"].push_back(encode(by));
  return record;
}

job_history decode_history(const json& stored) {
  job_history history{.target = stored.at("target"),
                      .first_partitions = stored.at("first_partitions")};
  for (const json& entry : stored.at("rules"))
    history.rules.push_back(decode_rule(entry));
  return history;
}

std::string encode_details(const finding& entry) {
  return nlohmann::ordered_json{{"key", encode_values(name_key(entry))},
                                {"columns", entry.columns},
                                {"calm_rounds", entry.calm_rounds},
                                {"restless_rounds", entry.restless_rounds}}
      .dump();
}

void decode_details(std::string_view stored, finding& entry) {
  const auto record = nlohmann::ordered_json::parse(stored);
  record.at("columns").get_to(entry.columns);
  entry.calm_rounds = record.at("calm_rounds");
  entry.restless_rounds = record.at("restless_rounds");
  const named_values key = decode_values(record.at("key"));
  std::vector<value> parts;
  for (const auto& [name, bytes] : key) {
    entry.key_columns.push_back(name);
    parts.emplace_back(bytes.value());
  }
  entry.key = row_key{parts};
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

} // namespace penstock
