#pragma once

#include "tests/rig/database.hpp"

#include <cstdint>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace penstock::test {

/// A changed row, or else a statement.
struct logged_change {
  using image = std::vector<std::optional<std::string>>;

  /// `INSERT`, `UPDATE`, `DELETE` or `ALTER`.
  std::string type;
  std::string schema;
  std::string table;
  /// What the row has become, or what it was when it was deleted.
  image cells;
  /// Of an update.
  image before;
  std::string statement;
};

/// Follows the binary log of a server on this machine from its present end, for the tables of one
/// database and `_penstock.markers`. It knows only INT, BIGINT, VARCHAR and TEXT. It reads the
/// server's files, so unlike a trigger it leaves nothing that another test could meet.
class binlog {
public:
  explicit binlog(database& of);

  /// Appends the changes of the next event, in commit order. Returns false at the end.
  bool read(std::vector<logged_change>& changes);

private:
  struct layout {
    std::string schema;
    std::string table;
    std::string types;
    std::string details;
  };

  void open(const std::string& file, std::int64_t position);
  void take(std::uint8_t type, std::string_view body, std::vector<logged_change>& changes);
  void take_rows(std::uint8_t type, std::string_view body, std::vector<logged_change>& changes);

  std::string schema_;
  std::filesystem::path folder_;
  std::ifstream file_;
  std::int64_t position_ = 0;
  std::map<std::uint64_t, layout> layouts_;
};

} // namespace penstock::test
