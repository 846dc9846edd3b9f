#include "connectors/sqlite/sqlite_surveyor.hpp"

#include "core/text.hpp"

namespace penstock {

std::vector<reference> sqlite_surveyor::list_references() {
  return ask_references("SELECT '', t.name, k.`from`, '', k.`table`, k.`to` FROM sqlite_schema AS "
                        "t, pragma_foreign_key_list(t.name) AS k WHERE t.type = 'table'");
}

// SQLite has no other collations, unless a program adds its own.
std::vector<std::string> sqlite_surveyor::weigh(const column&, const key_part& part,
                                                std::span<const std::string_view> texts) {
  const bool ignores_case = equal_ignoring_case(part.collation, "nocase");
  const bool trims = equal_ignoring_case(part.collation, "rtrim");
  std::vector<std::string> weights;
  for (const std::string_view text : texts)
    weights.push_back(ignores_case ? ascii_lower(text)
                                   : std::string{trims ? without_trailing(' ', text) : text});
  return weights;
}

// SQLite keeps no statistics unless it is told to.
inventory sqlite_surveyor::take_inventory() {
  return ask_inventory(
      "SELECT '', '', 0, 0 WHERE 0",
      "SELECT '', name, type FROM sqlite_schema WHERE type IN ('view', 'trigger')");
}

} // namespace penstock
