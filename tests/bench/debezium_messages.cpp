#include "tests/bench/debezium_messages.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock::test {
namespace {

using nlohmann::ordered_json;

ordered_json field(const char* type, const char* name, bool is_optional = false) {
  return {{"type", type}, {"optional", is_optional}, {"field", name}};
}

ordered_json structure(const std::string& name, ordered_json fields, bool is_optional = false) {
  return {
      {"type", "struct"}, {"fields", std::move(fields)}, {"optional", is_optional}, {"name", name}};
}

ordered_json member(const char* name, ordered_json schema) {
  schema["field"] = name;
  return schema;
}

ordered_json source_schema() {
  const ordered_json snapshot{
      {"type", "string"},
      {"optional", true},
      {"name", "io.debezium.data.Enum"},
      {"version", 1},
      {"parameters",
       {{"allowed",
         "true,first,first_in_data_collection,last_in_data_collection,last,false,incremental"}}},
      {"default", "false"},
      {"field", "snapshot"}};
  return structure(
      "io.debezium.connector.mysql.Source",
      {field("string", "version"), field("string", "connector"), field("string", "name"),
       field("int64", "ts_ms"), snapshot, field("string", "db"), field("string", "sequence", true),
       field("int64", "ts_us", true), field("int64", "ts_ns", true), field("string", "table", true),
       field("int64", "server_id"), field("string", "gtid", true), field("string", "file"),
       field("int64", "pos"), field("int32", "row"), field("int64", "thread", true),
       field("string", "query", true)});
}

struct table_schemas {
  explicit table_schemas(const std::string& table) {
    const std::string prefix = "old.shop." + table;
    const ordered_json image =
        structure(prefix + ".Value",
                  {field("int32", "id"), field("int32", "k"), field("string", "order_no"),
                   field("string", "c"), field("string", "pad")},
                  true);
    const ordered_json transaction =
        structure("event.block",
                  {field("string", "id"), field("int64", "total_order"),
                   field("int64", "data_collection_order")},
                  true);
    key = structure(prefix + ".Key", ordered_json::array({field("int32", "id")})).dump();
    value = structure(prefix + ".Envelope",
                      {member("before", image), member("after", image),
                       member("source", source_schema()), member("transaction", transaction),
                       field("string", "op"), field("int64", "ts_ms", true),
                       field("int64", "ts_us", true), field("int64", "ts_ns", true)})
                .dump();
  }

  std::string key;
  std::string value;
};

std::string image(const std::optional<order>& row, std::size_t note_bytes) {
  if (!row)
    return "null";
  const order_values values{*row, note_bytes};
  return fmt::format(R"({{"id":{},"k":{},"order_no":"{}","c":"{}","pad":"{}"}})", values.id,
                     values.k, values.order_no, values.c, values.pad);
}

char operation(const step& change) {
  if (!change.after)
    return 'd';
  return change.before ? 'u' : 'c';
}

} // namespace

keyed_message debezium_message(const step& change, const scenario& terms) {
  thread_local std::map<std::string, table_schemas> known;
  thread_local std::int64_t sent = 0;
  const std::int32_t id = change.newest().id;
  const std::string table = terms.table_of(id);
  const table_schemas& schemas = known.try_emplace(table, table).first->second;
  const std::int64_t microseconds = 1'900'000'000'000'000 + (++sent * 37);
  const std::string times =
      fmt::format(R"("ts_ms":{0},"ts_us":{1},"ts_ns":{1}000)", microseconds / 1000, microseconds);
  return {terms.partition_of(id),
          fmt::format(
              R"({{"schema":{0},"payload":{{"before":{1},"after":{2},"source":{{)"
              R"("version":"3.7.1.Final","connector":"mysql","name":"old",{3},)"
              R"("snapshot":"false","db":"shop","sequence":null,"table":"{4}","server_id":1,)"
              R"("gtid":null,"file":"binlog.000002","pos":{5},"row":0,"thread":12,)"
              R"("query":null}},"transaction":null,"op":"{6}",{3}}}}})",
              schemas.value, image(change.before, terms.note_bytes),
              image(change.after, terms.note_bytes), times, table, sent * 491, operation(change)),
          fmt::format(R"({{"schema":{},"payload":{{"id":{}}}}})", schemas.key, id)};
}

} // namespace penstock::test
