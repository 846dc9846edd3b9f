#include "core/helper_tables.hpp"

#include "core/text.hpp"

namespace penstock {

std::vector<helper_table> helper_readings(const table_name& name) {
  std::string_view stem = name.table;
  const auto cut_last_part = [&] {
    const std::size_t mark = stem.rfind('_');
    const std::string_view part = mark == std::string_view::npos ? "" : stem.substr(mark + 1);
    stem = stem.substr(0, mark);
    return part;
  };
  const std::string_view suffix = cut_last_part();
  const bool is_successor = suffix == "gho" || suffix == "new";
  if (name.table.size() > max_name_bytes ||
      (!is_successor && suffix != "ghc" && suffix != "del" && suffix != "old"))
    return {};

  std::vector<helper_table> readings;
  const auto add_readings = [&] {
    // Where its name is taken, pt-online-schema-change puts more underscores in front.
    for (std::string_view base = stem; base.starts_with('_');) {
      base.remove_prefix(1);
      readings.push_back({{name.database, std::string{base}, name.source}, is_successor});
    }
  };
  add_readings();
  constexpr std::size_t timestamp_digits = 14; // From gh-ost's --timestamp-old-table.
  if (const std::string_view part = cut_last_part();
      suffix == "del" && part.size() == timestamp_digits && parse_number<std::uint64_t>(part))
    add_readings();
  return readings;
}

} // namespace penstock
