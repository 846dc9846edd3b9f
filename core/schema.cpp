#include "core/schema.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace penstock {
namespace {

bool compares_exactly(const unique_key& index, std::size_t column) {
  return std::ranges::any_of(index.parts, [&](const key_part& part) {
    return part.column == column && part.prefix == 0 && part.collation.empty();
  });
}

char unescape(char letter) {
  switch (letter) {
  case 'n':
    return '\n';
  case 'r':
    return '\r';
  case '0':
    return '\0';
  default:
    return letter;
  }
}

} // namespace

bool unique_key::has_column(std::size_t column) const {
  return std::ranges::find(parts, column, &key_part::column) != parts.end();
}

std::string to_string(const table_name& name) {
  return name.database.empty() ? name.table : name.database + "." + name.table;
}

std::optional<std::size_t> table_schema::find_column(std::string_view column_name) const {
  for (std::size_t index = 0; index < columns.size(); ++index)
    if (equal_ignoring_case(columns[index].name, column_name))
      return index;
  return std::nullopt;
}

bool table_schema::lacks_values(const row& image) const {
  for (std::size_t index = 0; index < columns.size(); ++index)
    if (!columns[index].generated && !image[index].is_known())
      return true;
  return false;
}

table::table(table_schema definition, std::size_t identity, std::span<const std::size_t> origins)
    : table_schema{std::move(definition)}, identity_{identity}, key_{unique_keys.at(identity)} {
  for (const std::size_t origin : origins)
    if (!key_.has_column(origin))
      key_.parts.push_back({.column = origin, .collation = columns[origin].collation});
  for (std::size_t position = 0; position < unique_keys.size(); ++position) {
    const unique_key& index = unique_keys[position];
    const bool implies_same_row = std::ranges::all_of(
        key().parts, [&](const key_part& part) { return compares_exactly(index, part.column); });
    if (!index.opaque && !implies_same_row)
      contested_.push_back(position);
  }
}

std::vector<std::string> table::key_columns() const {
  std::vector<std::string> names;
  for (const key_part& part : key().parts)
    names.push_back(columns[part.column].name);
  return names;
}

bool table::has_opaque_key() const {
  return std::ranges::any_of(unique_keys, &unique_key::opaque);
}

void set_default(column& slot, value shown) {
  std::string_view text = shown.bytes();
  slot.has_default = shown.is_present() && !equal_ignoring_case(text, "NULL");
  if (text.size() >= 2 && text.starts_with('\'') && text.ends_with('\''))
    text = text.substr(1, text.size() - 2);
  const bool is_shown_alike =
      slot.has_charset() || slot.type == column_type::integer || slot.type == column_type::decimal;
  if (slot.has_default && is_shown_alike && text.find_first_of("'\"\\(?") == std::string_view::npos)
    slot.plain_default = text;
}

std::vector<std::string> parse_labels(std::string_view type) {
  std::vector<std::string> labels;
  bool quoted = false;
  for (std::size_t at = 0; at < type.size(); ++at) {
    const char letter = type[at];
    const bool has_next = at + 1 < type.size();
    if (!quoted) {
      quoted = letter == '\'';
      if (quoted)
        labels.emplace_back();
    } else if (has_next && (letter == '\\' || (letter == '\'' && type[at + 1] == '\''))) {
      labels.back() += unescape(type[++at]);
    } else if (letter == '\'') {
      quoted = false;
    } else {
      labels.back() += letter;
    }
  }
  return labels;
}

} // namespace penstock
