#pragma once

#include "connectors/formats/json.hpp"
#include "connectors/http/http_client.hpp"

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace penstock {

struct hbase_cell {
  std::string bytes;
  /// Nothing in a write that leaves it to the server.
  std::optional<std::int64_t> time;
};

struct hbase_row {
  std::string key;
  /// By `FAMILY:QUALIFIER`. Of a row that was read, the newest version of each.
  std::map<std::string, hbase_cell> cells;
};

/// What to read of one row. With no columns, all of it.
struct row_request {
  std::string key;
  std::vector<std::string> columns;
};

/// By name, each with its attributes.
using family_map = std::map<std::string, std::map<std::string, std::string>>;

/// The API of HBase's REST server. Calls throw `outage` or `failure`.
class hbase_client {
public:
  explicit hbase_client(const endpoint& address);
  hbase_client(const hbase_client& other) : http_{other.http_} {}
  hbase_client& operator=(const hbase_client&) = delete;

  /// Nothing if there is no such table.
  [[nodiscard]] std::optional<family_map> describe(const std::string& table);
  [[nodiscard]] bool has(const std::string& table);
  /// Unless it exists.
  void create(const std::string& table, const std::set<std::string>& families);

  /// By key. Rows that have none of the columns are left out.
  [[nodiscard]] std::map<std::string, hbase_row> get(const std::string& table,
                                                     std::span<const row_request> wanted);
  /// The rows after one key, and before another unless that is empty. Both must be UTF-8.
  [[nodiscard]] std::vector<hbase_row> scan(const std::string& table, const std::string& after,
                                            const std::string& before, std::size_t limit);

  /// Each row is atomic.
  void put(const std::string& table, std::span<const hbase_row> rows);
  /// Each acts if that cell is `expected`, for which empty and absent are alike, and says if it
  /// did.
  [[nodiscard]] bool put_if(const std::string& table, const hbase_row& given,
                            const std::string& column, const std::string& expected);
  [[nodiscard]] bool erase_if(const std::string& table, const std::string& key,
                              const std::string& column, const std::string& expected);
  /// The versions up to that time. It also hides any that are written later.
  void erase_up_to(const std::string& table, const std::string& key,
                   std::span<const std::string> columns, std::int64_t time);
  void increment(const std::string& table, const std::string& key, const std::string& column,
                 std::int64_t amount);

private:
  [[nodiscard]] bool change(const std::string& table, std::string_view check,
                            const std::string& row_text);
  void require_ok(const http_reply& reply, const std::string& table) const;
  [[nodiscard]] json_value parse(const http_reply& reply);
  [[nodiscard]] std::vector<hbase_row> rows_in(const http_reply& reply, const std::string& table);

  http_client http_;
  json_parser parser_;
  std::set<std::string> known_tables_;
};

} // namespace penstock
