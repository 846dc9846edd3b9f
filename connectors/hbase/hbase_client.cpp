#include "connectors/hbase/hbase_client.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

constexpr std::uint16_t usual_port = 8080;
/// Within what proxies allow.
constexpr std::size_t url_bytes = 7000;
constexpr std::size_t request_bytes = std::size_t{4} << 20U;

/// Without the namespace, the server would take `version` for one of its own paths.
std::string path_of(const std::string& table, std::string_view rest) {
  return fmt::format("/{}{}",
                     url_escaped(table.find(':') == std::string::npos ? "default:" + table : table),
                     rest);
}

/// In plain text, commas, stars and names such as `schema` mean something to the server.
std::string in_url(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::string in_url(std::span<const std::string> columns) {
  std::string text;
  for (const std::string& column : columns)
    text.append(text.empty() ? "" : ",").append(in_url(column));
  return text;
}

std::string cell_text(const std::string& column, const hbase_cell& cell) {
  return fmt::format(R"({{"column":"{}",{}"$":"{}"}})", to_base64(column),
                     cell.time ? fmt::format(R"("timestamp":{},)", *cell.time) : "",
                     to_base64(cell.bytes));
}

/// `last` is a further cell's text.
std::string row_text(const hbase_row& given, const std::string& last = {}) {
  std::vector<std::string> cells;
  cells.reserve(given.cells.size() + 1);
  for (const auto& [column, cell] : given.cells)
    cells.push_back(cell_text(column, cell));
  if (!last.empty())
    cells.push_back(last);
  return fmt::format(R"({{"key":"{}","Cell":[{}]}})", to_base64(given.key), fmt::join(cells, ","));
}

} // namespace

hbase_client::hbase_client(const endpoint& address) : http_{address, usual_port} {}

void hbase_client::require_ok(const http_reply& reply, const std::string& table) const {
  if (!reply.is_ok())
    http_.refuse(fmt::format("answers with status {} for table {}", reply.status, table));
}

json_value hbase_client::parse(const http_reply& reply) {
  try {
    return parser_.parse(reply.body);
  } catch (const failure&) { // The server cuts a reply short where reading fails midway.
    throw outage{outage::kind::busy, "an answer of HBase's REST server is not whole JSON"};
  }
}

std::optional<family_map> hbase_client::describe(const std::string& table) {
  const http_reply reply = http_.send("GET", path_of(table, "/schema"));
  if (reply.status == 404) {
    // Any other web server would say the same.
    if (!http_.send("GET", "/version/cluster").is_ok())
      http_.refuse("is not HBase's REST server");
    return std::nullopt;
  }
  require_ok(reply, table);
  family_map families;
  for (const json_value family : json_value{parse(reply).pick("ColumnSchema")[0]})
    for (const json_value attribute : family)
      families[std::string{family.pick("name")[0].text()}].emplace(attribute.name(),
                                                                   attribute.text());
  known_tables_.insert(table);
  return families;
}

bool hbase_client::has(const std::string& table) {
  return known_tables_.contains(table) || describe(table);
}

void hbase_client::create(const std::string& table, const std::set<std::string>& families) {
  if (has(table))
    return;
  try {
    // Unlike PUT, it would drop no family of a table that has appeared meanwhile.
    require_ok(http_.send("POST", path_of(table, "/schema"),
                          fmt::format(R"({{"ColumnSchema":[{{"name":"{}"}}]}})",
                                      fmt::join(families, R"("},{"name":")"))),
               table);
  } catch (const outage& trouble) {
    if (!has(table))
      throw outage{trouble.cause(),
                   fmt::format("table {} cannot be created, as where its namespace is missing: {}",
                               table, trouble.what())};
  }
}

std::vector<hbase_row> hbase_client::rows_in(const http_reply& reply, const std::string& table) {
  require_ok(reply, table);
  const auto decode = [&](json_value text) {
    auto bytes = from_base64(text.text());
    if (!bytes)
      http_.refuse("answers with a cell that is not base64");
    return std::move(bytes).value();
  };
  std::vector<hbase_row> rows;
  for (const json_value each : json_value{parse(reply).pick("Row")[0]}) {
    const auto [key, cells] = each.pick("key", "Cell");
    hbase_row& found = rows.emplace_back(hbase_row{decode(key)});
    for (const json_value cell : cells) {
      const auto [column, time, bytes] = cell.pick("column", "timestamp", "$");
      found.cells.try_emplace(decode(column),
                              hbase_cell{decode(bytes), parse_number<std::int64_t>(time.text())});
    }
  }
  return rows;
}

std::map<std::string, hbase_row> hbase_client::get(const std::string& table,
                                                   std::span<const row_request> wanted) {
  std::map<std::string, hbase_row> found;
  while (!wanted.empty() && has(table)) {
    std::string path = path_of(table, "/multiget?e=b64");
    for (; !wanted.empty() && path.size() < url_bytes; wanted = wanted.subspan(1)) {
      const auto& [key, columns] = wanted.front();
      path += "&row=" + url_escaped(in_url(key)) +
              (columns.empty() ? "" : "/" + url_escaped(in_url(columns)));
    }
    const http_reply reply = http_.send("GET", path);
    if (reply.status == 404 && reply.body.starts_with("No rows found"))
      continue;
    for (hbase_row& each : rows_in(reply, table))
      found.try_emplace(each.key, hbase_row{each.key}).first->second.cells.merge(each.cells);
  }
  return found;
}

// A scanner that the server keeps would take an error for the end.
std::vector<hbase_row> hbase_client::scan(const std::string& table, const std::string& after,
                                          const std::string& before, std::size_t limit) {
  if (!has(table))
    return {};
  return rows_in(
      http_.send(
          "GET",
          path_of(table, fmt::format("/*?limit={}&startrow={}%00{}{}", limit, url_escaped(after),
                                     before.empty() ? "" : "&endrow=", url_escaped(before)))),
      table);
}

void hbase_client::put(const std::string& table, std::span<const hbase_row> rows) {
  while (!rows.empty()) {
    std::string text;
    for (; !rows.empty() && text.size() < request_bytes; rows = rows.subspan(1))
      text.append(text.empty() ? "" : ",").append(row_text(rows.front()));
    std::ignore = change(table, "", text);
  }
}

bool hbase_client::change(const std::string& table, std::string_view check,
                          const std::string& row_text) {
  const http_reply reply = http_.send(
      "PUT", path_of(table, fmt::format("/row{}{}", check.empty() ? "" : "?check=", check)),
      R"({"Row":[)" + row_text + "]}");
  if (reply.status == 304 && !check.empty())
    return false;
  require_ok(reply, table);
  return true;
}

bool hbase_client::put_if(const std::string& table, const hbase_row& given,
                          const std::string& column, const std::string& expected) {
  return change(table, "put", row_text(given, cell_text(column, {expected})));
}

bool hbase_client::erase_if(const std::string& table, const std::string& key,
                            const std::string& column, const std::string& expected) {
  return change(table, "delete", row_text({key}, cell_text(column, {expected})));
}

void hbase_client::erase_up_to(const std::string& table, const std::string& key,
                               std::span<const std::string> columns, std::int64_t time) {
  constexpr std::size_t columns_in_a_request = 64;
  while (!columns.empty()) {
    const auto some = columns.first(std::min(columns.size(), columns_in_a_request));
    require_ok(http_.send("DELETE", path_of(table, fmt::format("/{}/{}/{}?e=b64", in_url(key),
                                                               in_url(some), time))),
               table);
    columns = columns.subspan(some.size());
  }
}

void hbase_client::increment(const std::string& table, const std::string& key,
                             const std::string& column, std::int64_t amount) {
  std::ignore = change(table, "increment", row_text({key, {{column, {std::to_string(amount)}}}}));
}

} // namespace penstock
