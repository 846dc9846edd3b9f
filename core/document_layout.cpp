#include "core/document_layout.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <array>

namespace penstock {
namespace {

constexpr std::array<std::string_view, 3> shape_names{"array", "object", "flat"};

std::vector<const column*> columns_at(const table& of, std::span<const std::size_t> places) {
  std::vector<const column*> columns;
  columns.reserve(places.size());
  for (const std::size_t place : places)
    columns.push_back(&of.columns[of.key().parts[place].column]);
  return columns;
}

std::string spell(const key_template& pattern, const table& of, std::span<const std::size_t> places,
                  std::span<const value> parts) {
  std::vector<value> chosen;
  chosen.reserve(places.size());
  for (const std::size_t place : places)
    chosen.push_back(parts[place]);
  return pattern.spell(columns_at(of, places), chosen);
}

} // namespace

std::string_view to_string(part_shape shape) {
  return shape_names.at(static_cast<std::size_t>(shape));
}

std::optional<part_shape> parse_part_shape(std::string_view name) {
  const auto* const found = std::ranges::find(shape_names, name);
  if (found == shape_names.end())
    return std::nullopt;
  return static_cast<part_shape>(found - shape_names.begin());
}

const std::string& document_layout::family_of(std::string_view column_name) const {
  static const std::string usual = "d";
  auto found = families.find(ascii_lower(column_name));
  if (found == families.end())
    found = families.find("");
  return found == families.end() ? usual : found->second;
}

table_layout::table_layout(document_layout terms, const table& of,
                           const std::vector<std::size_t>& id_columns)
    : terms_{std::move(terms)}, home_{of.name.table.substr(0, of.name.table.find(part_mark))} {
  const std::vector<key_part>& parts = of.key().parts;
  for (const std::size_t column : id_columns)
    in_id_.push_back(static_cast<std::size_t>(std::ranges::find(parts, column, &key_part::column) -
                                              parts.begin()));
  for (std::size_t place = 0; place < parts.size(); ++place)
    if (std::ranges::count(in_id_, place) == 0)
      in_name_.push_back(place);
  if (is_part())
    implied_ = id_columns;
}

bool table_layout::is_implied(std::size_t column) const {
  return std::ranges::find(implied_, column) != implied_.end();
}

std::string table_layout::id_of(const table& of, const row_key& key) const {
  return spell(terms_.id, of, in_id_, key.parts());
}

std::string table_layout::name_of(const table& of, const row_key& key) const {
  return in_name_.empty() ? "" : spell({}, of, in_name_, key.parts());
}

std::optional<std::string> table_layout::name_of(const table& of, const row& image) const {
  std::vector<value> parts;
  for (const key_part& part : of.key().parts)
    parts.push_back(image[part.column]);
  if (!std::ranges::all_of(in_name_, [&](std::size_t place) { return parts[place].is_present(); }))
    return std::nullopt;
  return in_name_.empty() ? "" : spell({}, of, in_name_, parts);
}

std::optional<row_key> table_layout::find_key(const table& of, std::string_view id,
                                              std::string_view name) const {
  const auto from_id = terms_.id.read(columns_at(of, in_id_), id);
  const auto from_name = in_name_.empty() ? std::vector<std::string>{}
                                          : key_template{}.read(columns_at(of, in_name_), name);
  if (!from_id || !from_name)
    return std::nullopt;
  std::vector<value> parts(of.key().parts.size());
  for (std::size_t index = 0; index < in_id_.size(); ++index)
    parts[in_id_[index]] = value{(*from_id)[index]};
  for (std::size_t index = 0; index < in_name_.size(); ++index)
    parts[in_name_[index]] = value{(*from_name)[index]};
  return row_key{parts};
}

} // namespace penstock
