#pragma once

#include "core/schema.hpp"
#include "replay/round.hpp"

#include <filesystem>

namespace penstock {

struct table_group {
  std::string name;
  /// Empty for nobody.
  std::string owner;

  auto operator<=>(const table_group&) const = default;
};

/// Who looks after which tables.
class owner_list {
public:
  /// Each table is then a group of its own, and nobody's.
  owner_list() = default;
  /// Reads a CSV file with the columns `table`, `owner` and perhaps `group`. Throws `failure`.
  explicit owner_list(const std::filesystem::path& file);

  /// That of its first table that is listed. For a table, the first row that matches counts.
  [[nodiscard]] table_group group_of(const statement_figures& given);
  [[nodiscard]] bool has_owner(const std::string& name) const;

private:
  /// Globs, in lower case.
  std::vector<std::pair<table_name, table_group>> rows_;
  /// Null for a table that no row matches.
  std::map<table_name, const table_group*> known_;
};

} // namespace penstock
