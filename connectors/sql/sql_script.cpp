#include "connectors/sql/sql_script.hpp"

#include <fmt/format.h>

namespace penstock {

std::string sql_script::removal(const table& of, const row_key& key) const {
  return fmt::format("DELETE FROM {} WHERE {};\n", speech_->name_of(of.name), where(of, key));
}

std::string sql_script::insertion(const table& of, const row& image) const {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (std::size_t index = 0; index < image.size(); ++index) {
    if (image[index].is_known()) {
      names.push_back(speech_->quote(of.columns[index].name));
      values.push_back(spell(of.columns[index], image[index]));
    }
  }
  return fmt::format("INSERT INTO {} ({}) {} ({});\n", speech_->name_of(of.name),
                     fmt::join(names, ", "), speech_->values_clause(), fmt::join(values, ", "));
}

std::string sql_script::update(const table& of, const row& image,
                               std::span<const std::size_t> columns) const {
  std::vector<std::string> settings;
  for (const std::size_t index : columns)
    settings.push_back(speech_->quote(of.columns[index].name) + " = " +
                       spell(of.columns[index], image[index]));
  return fmt::format("UPDATE {} SET {} WHERE {};\n", speech_->name_of(of.name),
                     fmt::join(settings, ", "), where(of, {of.key(), image}));
}

std::string sql_script::spell(const column& slot, value cell) const {
  return cell.is_null() ? "NULL" : speech_->literal(slot, cell.bytes());
}

std::string sql_script::where(const table& of, const row_key& key) const {
  std::vector<std::string> terms;
  for (const value cell : key.parts()) {
    const key_part& part = of.key().parts[terms.size()];
    const column& slot = of.columns[part.column];
    // The column's own collation would also take 'ABC' for 'abc', and that is another row.
    std::string term = speech_->quote(slot.name) + " = " + spell(slot, cell);
    if (!part.collation.empty())
      term += " AND " + speech_->same_bytes(speech_->quote(slot.name), spell(slot, cell));
    terms.push_back(std::move(term));
  }
  return fmt::to_string(fmt::join(terms, " AND "));
}

} // namespace penstock
