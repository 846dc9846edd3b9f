#include "tests/stores/sinks.hpp"

#include "connectors/kafka/handles.hpp"
#include "core/text.hpp"
#include "tests/stores/web.hpp"
#include "tests/support/topic.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>

namespace penstock::test {
namespace {

constexpr const char* records = "penstock_records";

std::string address_of(const std::string& name) {
  return server(name).value();
}

json ask(const std::string& store, const std::string& method, const std::string& path,
         const json& body) {
  const web_reply reply =
      call(address_of(store), {method, path, body.is_null() ? "" : body.dump()});
  if (reply.status / 100 != 2)
    throw std::runtime_error{method + " " + path + ": " + std::to_string(reply.status) + " " +
                             reply.body};
  return json::parse(reply.body, nullptr, false);
}

std::string decoded(const json& text) {
  return from_base64(text.get<std::string>()).value();
}

json values_of(const json& object) {
  json list = json::array();
  for (const json& each : object)
    list.push_back(each);
  return list;
}

class sql_sink final : public sink {
public:
  explicit sql_sink(const std::string& engine) : target_{engine} {
    name = target_.name();
    url = target_.url();
    target_.run("CREATE TABLE " + name + " (code VARCHAR(64) " +
                (target_.is_sqlite() || target_.is_postgresql() ? "" : "COLLATE utf8mb4_bin ") +
                "PRIMARY KEY, word VARCHAR(64), note VARCHAR(64))");
  }

  json rows() override {
    json list = json::array();
    for (const row& cells : target_.connect()->run({"SELECT code, word, note FROM " + name})) {
      const auto cell = [&](std::size_t index) {
        return cells[index].is_null() ? json{} : json(cells[index].bytes());
      };
      list.push_back({{"code", cell(0)}, {"word", cell(1)}, {"note", cell(2)}});
    }
    return list;
  }

private:
  database target_;
};

class search_sink final : public sink {
public:
  search_sink() { url = address_of("opensearch"); }

  ~search_sink() override {
    const std::string path = std::string{"/"} + records;
    call(url, {"DELETE", "/" + name});
    call(url, {"POST", path + "/_refresh"});
    call(url, {"POST", path + "/_delete_by_query?conflicts=proceed",
               R"({"query":{"wildcard":{"name":"*)" + name + R"(*"}}})"});
  }

  json rows() override { return values_of(documents_in(name)); }
};

class hbase_sink : public sink {
public:
  hbase_sink() { url = address_of("hbase"); }

  ~hbase_sink() override {
    const std::string path = std::string{"/"} + records;
    call(url, {"DELETE", "/" + name + "/schema"});
    const web_reply listed = call(url, {"GET", path + "/*"});
    if (listed.status != 200)
      return;
    const json found = json::parse(listed.body);
    for (const json& each : found.at("Row")) {
      std::string key = each.at("key");
      std::ranges::replace(key, '+', '-');
      std::ranges::replace(key, '/', '_');
      if (decoded(each.at("key")).find(name) != std::string::npos)
        call(url, {"DELETE", (path + "/").append(key).append("?e=b64")});
    }
  }

  json rows() override { return values_of(cells_in(name)); }
};

class layered_sink final : public hbase_sink {
public:
  layered_sink() {
    index_.name = name;
    keys = "search = '" + index_.url + "'";
  }

  /// Where the layers differ, it gives both, which no test expects.
  json rows() override {
    const json cells = cells_in(name);
    const json documents = documents_in(name);
    return cells == documents ? values_of(cells)
                              : json::array({{{"cells", cells}, {"documents", documents}}});
  }

private:
  search_sink index_;
};

/// Does with the lines what docs/stores.md tells their readers to.
json replay(const lines& feed) {
  json rows = json::object();
  std::map<std::string, std::int64_t> last;
  for (const std::string& text : feed) {
    const json line = json::parse(text);
    const std::string key = line.at("key").dump();
    std::int64_t& seen = last[key + line.at("partition").dump()];
    if (line.at("seq") <= seen && !line.at("partition").is_null())
      continue;
    seen = line.at("seq");
    if (line.at("action") != "patch")
      rows.erase(key);
    if (line.at("action") != "delete")
      rows[key].update(line.at("row"));
  }
  return values_of(rows);
}

class file_sink final : public sink {
public:
  file_sink() { url = "jsonl:" + folder_.path().string(); }

  json rows() override {
    return replay(
        absl::StrSplit(read_file(folder_.path() / (name + ".jsonl")), '\n', absl::SkipEmpty{}));
  }

private:
  scratch_folder folder_;
};

class topic_sink final : public sink {
public:
  topic_sink() {
    url = "jsonl:" + folder_.path().string();
    keys = "options = { brokers = '" + brokers_ + "', topic = '" + feed_.name() + "' }";
  }

  json rows() override {
    rd_kafka_conf_t* conf = rd_kafka_conf_new();
    rd_kafka_conf_set(conf, "bootstrap.servers", brokers_.c_str(), nullptr, 0);
    rd_kafka_conf_set(conf, "enable.partition.eof", "true", nullptr, 0);
    rd_kafka_conf_set(conf, "fetch.wait.max.ms", "10", nullptr, 0);
    const kafka::client_ptr client{rd_kafka_new(RD_KAFKA_CONSUMER, conf, nullptr, 0)};
    const kafka::topic_ptr source{rd_kafka_topic_new(client.get(), feed_.name().c_str(), nullptr)};
    lines feed;
    for (int partition = 0; partition < partitions; ++partition) {
      rd_kafka_consume_start(source.get(), partition, RD_KAFKA_OFFSET_BEGINNING);
      for (;;) {
        const kafka::message_ptr message{rd_kafka_consume(source.get(), partition, 60'000)};
        if (!message || message->err != RD_KAFKA_RESP_ERR_NO_ERROR)
          break;
        feed.emplace_back(static_cast<const char*>(message->payload), message->len);
      }
      rd_kafka_consume_stop(source.get(), partition);
    }
    return replay(feed);
  }

private:
  static constexpr int partitions = 2;

  scratch_folder folder_;
  std::string brokers_ = address_of("kafka");
  topic feed_{brokers_, partitions};
};

/// A new connector adds a line here, and must then pass contract_test.cpp.
const std::vector<sink_kind> kinds{
    {"sqlite", {}, [] { return std::make_unique<sql_sink>("sqlite"); }},
    {"mariadb", {"mariadb"}, [] { return std::make_unique<sql_sink>("mariadb"); }},
    {"mysql", {"mysql"}, [] { return std::make_unique<sql_sink>("mysql"); }},
    {"portable", {"mysql"}, [] { return std::make_unique<sql_sink>("portable"); }},
    {"postgresql", {"postgresql"}, [] { return std::make_unique<sql_sink>("postgresql"); }},
    {"odbc", {"postgresql"}, [] { return std::make_unique<sql_sink>("odbc"); }},
    {"opensearch", {"opensearch"}, [] { return std::make_unique<search_sink>(); }},
    {"hbase", {"hbase"}, [] { return std::make_unique<hbase_sink>(); }},
    {"hbase+search", {"hbase", "opensearch"}, [] { return std::make_unique<layered_sink>(); }},
    {"jsonl", {}, [] { return std::make_unique<file_sink>(); }},
    {"jsonl+kafka", {"kafka"}, [] { return std::make_unique<topic_sink>(); }},
};

} // namespace

lines sink_names() {
  const std::optional<std::string> only = variable("PENSTOCK_SINK");
  lines present;
  for (const sink_kind& kind : kinds)
    if (only.value_or(kind.name) == kind.name &&
        std::ranges::all_of(kind.servers,
                            [](const auto& name) { return server(name).has_value(); }))
      present.push_back(kind.name);
  return present;
}

lines sink_names(const lines& among) {
  lines present = sink_names();
  std::erase_if(present, [&](const auto& name) { return std::ranges::count(among, name) == 0; });
  return present;
}

std::unique_ptr<sink> make_sink(const std::string& kind) {
  return std::ranges::find(kinds, kind, &sink_kind::name)->make();
}

json ask_index(const std::string& name, const std::string& method, const std::string& path,
               const json& body) {
  return ask("opensearch", method, "/" + name + path, body);
}

json ask_table(const std::string& name, const std::string& method, const std::string& path,
               const json& body) {
  return ask("hbase", method, "/" + name + path, body);
}

json documents_in(const std::string& index) {
  ask_index(index, "POST", "/_refresh");
  json found = ask_index(index + "-live", "GET", "/_search?size=10000");
  json documents = json::object();
  for (json& hit : found.at("hits").at("hits")) {
    hit.at("_source").erase("_penstock");
    hit.at("_source").erase("_penstock_parts");
    documents[hit.at("_id").get<std::string>()] = hit.at("_source");
  }
  return documents;
}

json cells_in(const std::string& table) {
  const json found = ask_table(table, "GET", "/*");
  json rows = json::object();
  for (const json& stored : found.at("Row")) {
    json shown;
    json empty;
    for (const json& cell : stored.at("Cell")) {
      const std::string column = decoded(cell.at("column"));
      const std::string name = column.substr(column.find(':') + 1);
      const std::string bytes = decoded(cell.at("$"));
      if (name == "_penstock") {
        empty = json::parse(bytes)["empty"];
      } else if (name.find('/') != std::string::npos) {
        if (const json child = json::parse(bytes); child.contains("row"))
          shown[name] = child.at("row");
      } else if (name != "_penstock_count") {
        shown[name] = bytes.empty() ? json{} : json(bytes);
      }
    }
    for (const json& name : empty)
      if (shown.contains(name) && shown.at(name.get<std::string>()).is_null())
        shown[name.get<std::string>()] = "";
    if (!shown.is_null())
      rows[decoded(stored.at("key"))] = shown;
  }
  return rows;
}

} // namespace penstock::test
