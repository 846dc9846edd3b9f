#include "core/document_checks.hpp"

#include "core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace penstock {
namespace {

diagnostic problem_of(const rule& by, std::string what, std::string fix) {
  return {by.location, std::move(what), "nothing is written; one row could overwrite another",
          std::move(fix)};
}

std::string setting_of(const rule& by, const std::string& key) {
  return by.placement.contains(key) ? by.placement.at(key) : "";
}

std::vector<std::size_t> find_id_columns(const rule& by, const table& keyed) {
  const document_layout& terms = by.layout;
  std::vector<std::size_t> found;
  found.reserve(keyed.key().parts.size());
  for (const std::string& name : terms.parent)
    found.push_back(keyed.find_column(by.target_column(name).value()).value());
  if (!found.empty())
    return found;

  std::vector<std::size_t> of_key;
  for (const key_part& part : keyed.key().parts)
    of_key.push_back(part.column);
  for (const std::string& name : terms.id.columns())
    found.push_back(keyed.find_column(name).value_or(max_columns));
  if (!found.empty() && !std::ranges::is_permutation(found, of_key))
    throw failure{
        problem_of(by,
                   fmt::format("`row_key` does not have just the key of {}, which is ({})",
                               to_string(keyed.name), fmt::join(keyed.key_columns(), ", ")),
                   "give it a placeholder for each of those columns, or change `key`")};
  return found.empty() ? of_key : found;
}

std::vector<std::string> fields_of(const table& of) {
  const document_layout& terms = of.layout->terms();
  if (of.layout->is_part() && terms.shape != part_shape::flat)
    return {terms.part};
  std::vector<std::string> names;
  for (std::size_t index = 0; index < of.columns.size(); ++index)
    if (!of.layout->is_implied(index))
      names.push_back(of.columns[index].name);
  return names;
}

const rule& rule_of(const catalog& tables, const table& bound) {
  return *std::ranges::find_if(tables.rules(), [&](const rule& by) {
    return !by.exclude && tables.names().reaches(by, bound.name);
  });
}

} // namespace

std::shared_ptr<const table_layout> lay_out(std::span<const rule* const> all, const table& keyed) {
  const rule& first = *all.front();
  for (const rule* by : all)
    for (const char* key : {"row_key", "families", "shape"})
      if (setting_of(*by, key) != setting_of(first, key))
        throw failure{problem_of(*by,
                                 fmt::format("this rule and the one at {} differ in `{}` for {}",
                                             first.location, key, to_string(keyed.name)),
                                 "give both the same")};

  const std::vector<std::size_t> id_columns = find_id_columns(first, keyed);
  for (std::size_t index = 0; index < id_columns.size(); ++index)
    if (const column& slot = keyed.columns[id_columns[index]];
        first.layout.id.pads(index) && !slot.holds_number())
      throw failure{problem_of(first,
                               fmt::format("`row_key` pads {}, which is no number", slot.name),
                               "remove its width")};
  return std::make_shared<const table_layout>(first.layout, keyed, id_columns);
}

std::vector<diagnostic> check_documents(const catalog& tables) {
  std::vector<diagnostic> problems;
  for (const rule& by : tables.rules())
    if (!by.layout.part.empty() && (!tables.names().is_schemaless || tables.names().is_feed))
      problems.push_back({by.location, "the rule has a `parent`, and the target keeps no documents",
                          "nothing was written",
                          "limit it with `targets`, and give this target a rule without `parent`"});
  if (!problems.empty() || !tables.names().is_schemaless)
    return problems;

  std::map<std::pair<std::string, std::string>, const table*> owners;
  for (const table* bound : tables.tables()) {
    const table_layout& layout = *bound->layout;
    for (const std::string& name : fields_of(*bound)) {
      const table* owner =
          owners.try_emplace({layout.home(), ascii_lower(name)}, bound).first->second;
      if (owner != bound || name.starts_with("_penstock"))
        problems.push_back(
            problem_of(rule_of(tables, *bound),
                       fmt::format("{} and {} both have the field {}", to_string(bound->name),
                                   owner == bound ? "Penstock" : to_string(owner->name), name),
                       "give one another name with `rename` or `field`"));
    }
    const table* root = layout.is_part() ? tables.find_table({.table = layout.home()}) : nullptr;
    if (root != nullptr && root->key().parts.size() != layout.terms().parent.size())
      problems.push_back(
          problem_of(rule_of(tables, *bound),
                     fmt::format("`parent` does not match the key of {}, which is ({})",
                                 layout.home(), fmt::join(root->key_columns(), ", ")),
                     "list a column for each of those"));
  }
  return problems;
}

} // namespace penstock
