#include "core/target_specs.hpp"

#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace penstock {
namespace {

/// What MySQL gives existing rows where a NOT NULL column has no default.
std::optional<std::string> implicit_default(const column& of) {
  using enum column_type;
  switch (of.type) {
  case enumeration:
    return of.labels.empty() ? "" : of.labels.front();
  case text:
  case set:
  case binary:
    return "";
  case json:
    return "null";
  case date:
    return "0000-00-00";
  case time:
    return "00:00:00";
  case datetime:
    return "0000-00-00 00:00:00";
  default:
    return of.holds_number() ? std::optional{"0"} : std::nullopt;
  }
}

/// As MySQL names the keys that start with the same column.
void number_namesakes(std::vector<key_spec>& keys) {
  std::set<std::string> taken;
  for (key_spec& key : keys) {
    const std::string stem = key.name;
    for (int number = 2; !key.primary && !taken.insert(ascii_lower(key.name)).second; ++number)
      key.name = fmt::format("{}_{}", stem, number);
  }
}

} // namespace

std::optional<column_spec> in_target(const rule& by, column_spec spec) {
  const auto name = by.target_column(spec.shape.name);
  if (!name)
    return std::nullopt;
  for (column& made : by.products())
    if (equal_ignoring_case(made.name, *name))
      return column_spec{std::move(made)};
  spec.shape.name = std::string{*name};
  return spec;
}

std::optional<key_spec> in_target(const rule& by, key_spec key) {
  for (key_spec::part& part : key.parts) {
    const auto name = by.target_column(part.column);
    if (!name)
      return std::nullopt;
    part.column = std::string{*name};
  }
  return key;
}

void give_default(column_spec& spec) {
  if (spec.shape.nullable || spec.default_value || spec.shape.auto_increment)
    return;
  spec.default_value = implicit_default(spec.shape);
  spec.is_computed = spec.is_computed || !spec.default_value;
}

column origin_column(const std::string& name) {
  constexpr std::size_t characters = 128;
  return {.name = name,
          .width = characters,
          .charset = "utf8mb4",
          .collation = "utf8mb4_bin",
          .nullable = false};
}

alteration in_target(const rule& by, const alteration& created) {
  alteration copy{.sort = alteration::kind::create_table};
  for (const key_spec& given : created.keys)
    if (auto key = in_target(by, given))
      copy.keys.push_back(std::move(*key));
  number_namesakes(copy.keys);

  for (const column_spec& given : created.columns) {
    auto spec = in_target(by, given);
    if (!spec)
      continue;
    column& shape = spec->shape;
    if (shape.has_charset() && shape.charset.empty())
      shape.charset = "utf8mb4"; // The source's default is not known.
    // It must lead an index, and plain ones are left out.
    shape.auto_increment =
        shape.auto_increment && std::ranges::any_of(copy.keys, [&](const key_spec& key) {
          return equal_ignoring_case(key.parts.front().column, shape.name);
        });
    copy.columns.push_back(std::move(*spec));
  }
  for (column& made : by.products())
    if (std::ranges::none_of(copy.columns,
                             [&](const column_spec& spec) { return spec.shape.name == made.name; }))
      copy.columns.push_back({std::move(made)});
  for (const auto& [name, text] : by.origin)
    copy.columns.push_back({.shape = origin_column(name)});
  return copy;
}

alteration definition_of(const table_schema& model) {
  alteration created{.sort = alteration::kind::create_table};
  for (const column& slot : model.columns)
    if (!slot.generated)
      created.columns.push_back({.shape = slot});
  for (const unique_key& index : model.unique_keys) {
    if (index.opaque)
      continue;
    key_spec& key =
        created.keys.emplace_back(key_spec{.name = index.name, .primary = index.primary});
    for (const key_part& part : index.parts)
      key.parts.push_back({model.columns[part.column].name, part.prefix});
  }
  return created;
}

} // namespace penstock
