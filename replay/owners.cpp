#include "replay/owners.hpp"

#include "core/rule.hpp"
#include "core/text.hpp"
#include "replay/csv.hpp"
#include "replay/log_lines.hpp"

#include <algorithm>

namespace penstock {
namespace {

constexpr std::size_t most_rows = 100'000;

table_name split_name(std::string_view text, std::string_view database) {
  const std::size_t dot = text.find('.');
  if (dot == std::string_view::npos)
    return {ascii_lower(database), ascii_lower(text)};
  return {ascii_lower(text.substr(0, dot)), ascii_lower(text.substr(dot + 1))};
}

} // namespace

owner_list::owner_list(const std::filesystem::path& file) {
  csv_reader rows{file, "table",
                  "save it as CSV in UTF-8, with the headings table, group and owner"};
  const std::size_t table_at = rows.require("table");
  const std::size_t owner_at = rows.require("owner");
  const auto group_at = rows.find("group");
  const auto cell = [&](std::optional<std::size_t> column) {
    const std::string_view text = without_guard(trimmed(rows[column]));
    if (!is_utf8(text))
      rows.file().refuse("the text is not UTF-8", "save the file as CSV in UTF-8");
    return std::string{text};
  };
  while (rows.next_row()) {
    const std::string table = cell(table_at);
    if (table.empty() || cell(owner_at).empty())
      rows.file().refuse("the row lacks its table or its owner", "fill both in, or remove the row");
    if (rows_.size() == most_rows)
      rows.file().refuse("the file has more than 100,000 rows",
                         "name many tables at once, as orders_*");
    rows_.push_back({split_name(table, "*"),
                     {cell(group_at).empty() ? table : cell(group_at), cell(owner_at)}});
  }
}

table_group owner_list::group_of(const statement_figures& given) {
  for (const std::string& table : given.tables) {
    const auto [known, is_new] = known_.try_emplace(split_name(table, given.database));
    for (auto each = rows_.begin(); is_new && known->second == nullptr && each != rows_.end();
         ++each)
      if (glob_matches(each->first, known->first))
        known->second = &each->second;
    if (known->second != nullptr)
      return *known->second;
  }
  return {given.tables.empty() ? "" : given.tables.front()};
}

bool owner_list::has_owner(const std::string& name) const {
  return std::ranges::any_of(
      rows_, [&](const auto& each) { return equal_ignoring_case(each.second.owner, name); });
}

} // namespace penstock
