#include "config/sections.hpp"
#include "core/text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace penstock {
namespace {

void read_families(const setting& given, rule& result) {
  given.read_members([&](const setting& family) {
    if (!is_plain_name(family.key()) || family.key().starts_with('.'))
      family.refuse("cannot name a column family", plain_name_advice);
    family.require_items(R"(list its columns, or "*" for all others)");
    for (const std::string& name : read_columns(family))
      if (!result.layout.families.emplace(name == "*" ? "" : ascii_lower(name), family.key())
               .second)
        family.refuse("has a column of another family", "list each column once");
  });
  result.placement["families"] = fmt::to_string(result.layout.families);
}

void read_parent(const setting& given, const section& keys, rule& result) {
  document_layout& layout = result.layout;
  given.require_items("list the columns that have the parent's key");
  layout.parent = given.node().is_array() ? read_columns(given) : std::vector{given.text()};
  if (keys.has("shard") || keys.has("row_key") || keys.has("families"))
    given.refuse("cannot stand beside `shard`, `row_key` or `families`",
                 "remove those; a child goes where its parent's key says");
  if (!keys.has("field") && is_glob(result.from.table))
    given.refuse("needs a name for these rows in the document", R"(add field = "NAME")");

  layout.part = result.from.table;
  keys.read("field", [&](const setting& name) { layout.part = name.text(); });
  if (layout.part.find_first_of("/.:*?{}|") != std::string::npos || layout.part.starts_with('_'))
    given.refuse("needs a `field` that has none of / . : * ? { } |, and does not start with _",
                 "give it a plain name");
  keys.read("shape", [&](const setting& word) {
    layout.shape = parse_part_shape(word.one_of({"array", "object", "flat"})).value();
  });

  std::vector<std::string> tests;
  tests.reserve(layout.parent.size());
  for (const std::string& name : layout.parent)
    tests.push_back(fmt::format("`{}` is not null", absl::StrReplaceAll(name, {{"`", "``"}})));
  result.has_parent = read_expression(given, fmt::to_string(fmt::join(tests, " and ")), {});
  result.placement["parent"] = result.has_parent->identity();
  result.placement["shape"] = to_string(layout.shape);
}

bool is_root_of(const rule& root, const rule& child) {
  const auto index_of = [](const rule& by) { return ascii_lower(by.destination_pattern().table); };
  return root.layout.part.empty() && !root.exclude && overlap(root.targets, child.targets) &&
         glob_matches({.table = index_of(root)}, {.table = index_of(child)});
}

void join(const setting& place, rule& child, std::span<rule> all) {
  if (is_glob(child.destination_pattern().table))
    place.refuse("has a `parent`, and a `to` that does not name one index",
                 "give `to` the name of the parent's index");
  const rule* closest = nullptr;
  for (rule& root : all) {
    if (!is_root_of(root, child))
      continue;
    root.layout.is_joined = true;
    if (closest == nullptr || root.specificity() > closest->specificity())
      closest = &root;
  }
  if (closest == nullptr || closest->shards)
    place.refuse("has a `parent`, and no rule without `shard` sends a parent to its `to`",
                 "give it the `to` and the `targets` of the parent's rule");
  if (const std::size_t count = closest->layout.id.columns().size();
      count > 0 && count != child.layout.parent.size())
    place.refuse("has a `parent` that does not match the parent's `row_key`",
                 "list a column for each of that one's, in its order");
  child.layout.id = closest->layout.id;
  child.layout.is_joined = true;
  child.layout.families = closest->layout.families;
  for (const char* key : {"row_key", "families"})
    if (closest->placement.contains(key))
      child.placement[key] = closest->placement.at(key);
  child.to.table += part_mark + child.layout.part;
}

} // namespace

void read_layout(const section& keys, const rule_terms& terms, rule& result) {
  keys.read("row_key", [&](const setting& given) {
    result.placement["row_key"] = given.text();
    try {
      result.layout.id = {given.text(), terms.lookups};
    } catch (const failure& bad) {
      given.refuse("has a template that " + bad.problem().what, bad.problem().fix);
    }
  });
  keys.read("families", [&](const setting& given) { read_families(given, result); });
  keys.read("parent", [&](const setting& given) { read_parent(given, keys, result); });
  for (const char* key : {"field", "shape"})
    keys.read(key, [&](const setting& given) {
      if (!keys.has("parent"))
        given.refuse("has no use without `parent`", R"(add parent = "COLUMN", or remove it)");
    });
}

void join_documents(std::span<rule> rules, std::span<const setting> places) {
  for (std::size_t index = 0; index < rules.size(); ++index)
    if (!rules[index].layout.part.empty())
      places[index].read([&](const setting& place) { join(place, rules[index], rules); });
}

} // namespace penstock
