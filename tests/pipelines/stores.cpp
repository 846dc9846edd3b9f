#include "tests/pipelines/stores.hpp"

#include "core/text.hpp"
#include "tests/support/surroundings.hpp"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <httplib.h>
#include <nlohmann/json.hpp>

#include <atomic>
#include <thread>

namespace penstock::test {
namespace {

using nlohmann::json;

/// Null if there is no such thing, or no more to say.
json ask(const std::string& url, const char* method, const std::string& path,
         const json& body = {}) {
  httplib::Client client{"http" + url.substr(url.find(':'))};
  client.set_read_timeout(90);
  httplib::Request request;
  request.method = method;
  request.path = path;
  request.headers = {{"Accept", "application/json"}, {"Content-Type", "application/json"}};
  request.body = body.is_null() ? "" : body.dump();
  const httplib::Result answer = client.send(request);
  if (!answer || (answer->status / 100 != 2 && answer->status != 404))
    throw std::runtime_error{
        fmt::format("{} {}: {}", method, path, answer ? answer->body : "no answer")};
  return answer->status == 404 || answer->body.empty() ? json{} : json::parse(answer->body);
}

std::string decoded(const json& text) {
  return from_base64(text.get<std::string>()).value();
}

std::string row_path(const std::string& table, const std::string& key) {
  return fmt::format("/{}/{}", table, absl::WebSafeBase64Escape(key));
}

json scan(const std::string& url, const std::string& table) {
  if (ask(url, "GET", "/" + table + "/schema").is_null())
    return json::array();
  return ask(url, "GET", "/" + table + "/*").at("Row");
}

void remove_row(const std::string& url, const std::string& table, const json& row) {
  std::int64_t newest = 0;
  for (const json& cell : row.at("Cell"))
    newest = std::max(newest, cell.at("timestamp").get<std::int64_t>());
  ask(url, "DELETE", fmt::format("{}//{}?e=b64", row_path(table, decoded(row.at("key"))), newest));
}

} // namespace

search_index::search_index(std::string url, std::string name)
    : url_{std::move(url)}, name_{std::move(name)} {}

search_index::~search_index() {
  try {
    ask(url_, "DELETE", "/" + name_);
    ask(url_, "POST", "/penstock_records/_refresh");
    ask(url_, "POST", "/penstock_records/_delete_by_query?conflicts=proceed",
        {{"query", {{"wildcard", {{"name", "*" + name_ + "*"}}}}}});
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): no test depends on it.
  }
}

json search_index::documents() const {
  json all = json::object();
  ask(url_, "POST", "/" + name_ + "/_refresh");
  json found = ask(url_, "GET", "/" + name_ + "-live/_search?size=10000");
  for (const json& hit : found["hits"]["hits"]) {
    json& fields = all[hit.at("_id").get<std::string>()] = hit.at("_source");
    fields.erase("_penstock");
    fields.erase("_penstock_parts");
  }
  return all;
}

void search_index::create(const json& mapping) const {
  ask(url_, "PUT", "/" + name_, {{"mappings", mapping}});
}

void search_index::extend(const json& mapping) const {
  ask(url_, "PUT", "/" + name_ + "/_mapping", mapping);
}

void search_index::rewrite(const std::string& id, const std::string& new_id,
                           const json& fields) const {
  json source = ask(url_, "GET", "/" + name_ + "/_doc/" + id).at("_source");
  source.update(fields);
  ask(url_, "PUT", "/" + name_ + "/_doc/" + new_id, source);
}

void search_index::remove(const std::string& id) const {
  ask(url_, "DELETE", "/" + name_ + "/_doc/" + id);
}

hbase_table::hbase_table(std::string url, std::string name)
    : url_{std::move(url)}, name_{std::move(name)} {}

hbase_table::~hbase_table() {
  try {
    ask(url_, "DELETE", "/" + name_ + "/schema");
    for (const json& record : scan(url_, "penstock_records"))
      if (decoded(record.at("key")).find(name_) != std::string::npos)
        remove_row(url_, "penstock_records", record);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): no test depends on it.
  }
}

json hbase_table::rows() const {
  json all = json::object();
  for (const json& row : scan(url_, name_)) {
    for (const json& cell : row.at("Cell")) {
      const std::string column = decoded(cell.at("column"));
      const std::string bytes = decoded(cell.at("$"));
      if (column.find(":_penstock") == std::string::npos)
        all[decoded(row.at("key"))][column] = is_utf8(bytes) ? bytes : to_base64(bytes);
    }
  }
  return all;
}

void hbase_table::rewrite(const std::string& key, const std::string& new_key,
                          const json& cells) const {
  json found = ask(url_, "GET", row_path(name_, key) + "?e=b64");
  json& row = found.at("Row").at(0);
  row["key"] = to_base64(new_key);
  for (json& cell : row.at("Cell"))
    if (const auto given = cells.find(decoded(cell.at("column"))); given != cells.end())
      cell["$"] = to_base64(given->get<std::string>());
  ask(url_, "PUT", "/" + name_ + "/rows", found);
}

void hbase_table::remove(const std::string& key) const {
  remove_row(url_, name_, ask(url_, "GET", row_path(name_, key) + "?e=b64").at("Row").at(0));
}

struct slow_write::state {
  enum class stage : std::uint8_t { awaited, begun, allowed, delivered, answered };

  /// Whether it was at `from`.
  bool advance(stage from, stage to) {
    const bool was_there = now.compare_exchange_strong(from, to);
    now.notify_all();
    return was_there;
  }

  void relay(const httplib::Request& request, httplib::Response& answer) {
    const bool writes_rows = request.path.find(name + "/") != std::string::npos &&
                             (request.body.find(R"("version_type")") != std::string::npos ||
                              request.body.find(R"("Row")") != std::string::npos);
    const bool is_slow = writes_rows && advance(stage::awaited, stage::begun);
    if (is_slow)
      now.wait(stage::begun);

    httplib::Client client{"http" + url.substr(url.find(':'))};
    client.set_read_timeout(90);
    client.set_url_encode(false);
    httplib::Request onward;
    onward.method = request.method;
    onward.path = request.target;
    onward.headers = {{"Accept", "application/json"}, {"Content-Type", "application/json"}};
    onward.body = request.body;
    const httplib::Result given = client.send(onward);
    answer.status = given ? given->status : 502;
    answer.set_content(given ? given->body : "", "application/json");

    if (is_slow && advance(stage::allowed, stage::delivered))
      now.wait(stage::delivered);
  }

  std::string url;
  std::string name;
  std::atomic<stage> now = stage::awaited;
  httplib::Server server;
  int port = server.bind_to_any_port("127.0.0.1");
  std::jthread thread;
};

slow_write::slow_write(const std::string& url, const std::string& name)
    : state_{std::make_unique<state>()} {
  state_->url = url;
  state_->name = name;
  const httplib::Server::Handler relay = std::bind_front(&state::relay, state_.get());
  // It would wait for the body of a POST that gives no length.
  state_->server.set_pre_routing_handler([relay](const auto& request, auto& answer) {
    if (request.has_header("Content-Length"))
      return httplib::Server::HandlerResponse::Unhandled;
    relay(request, answer);
    return httplib::Server::HandlerResponse::Handled;
  });
  state_->server.Get(".*", relay).Put(".*", relay).Post(".*", relay).Delete(".*", relay);
  state_->server.set_keep_alive_max_count(1); // An idle connection would keep a thread.
  state_->thread = std::jthread{[this] { state_->server.listen_after_bind(); }};
  std::ignore = eventually([this] { return state_->server.is_running(); });
}

slow_write::~slow_write() {
  answer();
  state_->server.stop();
  state_->thread.join();
}

std::string slow_write::url() const {
  return fmt::format("{}://127.0.0.1:{}", state_->url.substr(0, state_->url.find(':')),
                     state_->port);
}

bool slow_write::has_begun() const {
  return state_->now != state::stage::awaited;
}

void slow_write::deliver() {
  state_->advance(state::stage::begun, state::stage::allowed);
  state_->now.wait(state::stage::allowed);
}

void slow_write::answer() {
  state_->now = state::stage::answered;
  state_->now.notify_all();
}

} // namespace penstock::test
