#include "config/sections.hpp"
#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>

namespace penstock {
namespace {

bool has_any(std::string_view text, std::string_view letters) {
  return text.find_first_of(letters) != std::string_view::npos;
}

// A pattern in another tool's notation would match nothing, and its rows would be filtered.
table_name read_from(const setting& given) {
  const std::string text = given.text();
  if (has_any(text, "[]{}()|\\^%,`"))
    given.refuse("has a character of a regular expression, a list or SQL",
                 "use only the wildcards * and ?, and a rule for each pattern; ? also matches "
                 "such a character in a name");
  const auto pattern = split_at_dot(text);
  if (!pattern)
    given.refuse("is not DATABASE.TABLE",
                 R"(write both parts with one dot between them: "shop.orders", "shop.*")");
  return *pattern;
}

bool lists(const std::vector<std::string>& columns, std::string_view column) {
  return std::ranges::any_of(
      columns, [&](const std::string& listed) { return equal_ignoring_case(listed, column); });
}

void read_renames(const setting& table, rule& result) {
  table.read_members([&](const setting& member) {
    std::string new_name = member.text();
    if (lists(result.drop, member.key()))
      member.refuse("is both dropped and renamed", "remove it from `drop` or from `rename`");
    for (const auto& [other, others_new_name] : result.rename) {
      if (equal_ignoring_case(other, member.key()))
        member.refuse("is renamed twice", "keep one of the two; letter case does not count");
      if (equal_ignoring_case(others_new_name, new_name))
        member.refuse("gets the same name as `" + other + "`", "give each a name of its own");
    }
    result.rename.emplace(member.key(), std::move(new_name));
  });
}

/// The enumerator that has the same place as the word.
template <class Choice>
Choice read_choice(const setting& given, const std::vector<std::string_view>& words) {
  return static_cast<Choice>(std::ranges::find(words, given.one_of(words)) - words.begin());
}

operation_set read_operations(const setting& list) {
  list.require_items("list what is to be applied, or set `exclude = true`");
  std::set<std::string> words;
  list.read_items(
      [&](const setting& item) { words.insert(item.one_of({"insert", "update", "delete"})); });
  return {words.contains("insert"), words.contains("update"), words.contains("delete")};
}

void read_empty_lobs(const setting& given, rule& result) {
  const auto add = [&](const std::string& column, const setting& choice) {
    const auto policy = read_choice<lob_policy>(choice, {"write", "keep", "reread", "stop"});
    if (!result.empty_lobs.emplace(ascii_lower(column), policy).second)
      choice.refuse("is given twice", "keep one of the two; letter case does not count");
  };
  if (given.node().is_table())
    given.read_members([&](const setting& member) { add(member.key(), member); });
  else
    add("", given);
}

void read_coercions(const setting& table, rule& result) {
  table.read_members([&](const setting& member) {
    const std::string key = ascii_lower(member.key());
    std::set<std::string_view> keys;
    std::vector<std::string_view> words{"hold"};
    for (const coercion_words& each : all_coercions) {
      keys.insert(each.key);
      if (each.key == key)
        words.push_back(each.word);
    }
    if (!keys.contains(key))
      member.refuse("is no kind of value that `coerce` knows",
                    fmt::format("use one of: {}", fmt::join(keys, ", ")));
    const std::string word = member.one_of(words);
    for (const coercion_words& each : all_coercions)
      if (each.key == key && each.word == word)
        result.coercions.insert(each.meaning);
  });
}

bool are_twins(const rule& one, const rule& other) {
  return one.from == other.from && overlap(one.targets, other.targets) &&
         one.sources.empty() == other.sources.empty() && overlap(one.sources, other.sources);
}

rule read_rule(const setting& whole, const section& keys, const std::vector<rule>& earlier,
               const rule_terms& terms) {
  rule result{.location = whole.location(), .ddl = terms.ddl};
  read_destinations(keys, terms, result);
  keys.require("from", R"(from = "DATABASE.TABLE")", [&](const setting& given) {
    result.from = read_from(given);
    read_provenance(keys, terms, result);
    for (const rule& twin : earlier)
      if (are_twins(twin, result))
        given.refuse("is the same as in the rule at " + twin.location,
                     "keep one of the two rules, or give them different `targets`");
  });

  keys.read("key", [&](const setting& given) {
    given.require_items("list its columns, or remove it to use the primary key");
    result.key = read_columns(given);
  });
  keys.read("drop", [&](const setting& given) { result.drop = read_columns(given); });
  keys.read("rename", [&](const setting& given) { read_renames(given, result); });
  keys.read("ignore", [&](const setting& given) { result.ignore = read_columns(given); });
  keys.read("float_tolerance",
            [&](const setting& given) { result.float_tolerance = given.amount(); });
  keys.read("coerce", [&](const setting& given) { read_coercions(given, result); });
  keys.read("disjoint", [&](const setting& given) { result.disjoint = given.boolean(); });
  keys.read("operations",
            [&](const setting& given) { result.operations = read_operations(given); });
  keys.read("ddl", [&](const setting& given) { result.ddl = read_ddl_policy(given); });
  keys.read("empty_lobs", [&](const setting& given) { read_empty_lobs(given, result); });
  keys.read("exclude", [&](const setting& given) {
    result.exclude = given.boolean();
    if (result.exclude && whole.node().as_table()->size() > (keys.has("sources") ? 3U : 2U))
      given.refuse("leaves the rule's other keys without a use", "keep only `from` beside it");
  });
  read_bucketing(keys, terms, result);
  read_filters(keys, terms, result);
  read_layout(keys, terms, result);

  return result;
}

/// Each output is a rule, with the pipeline's input and its filters.
void read_pipeline(const setting& whole,
                   const std::function<void(const setting&, const section&)>& add) {
  const section keys{whole, section_kind::pipeline};
  keys.require("outputs", R"(outputs = [{ to = "TABLE" }])", [&](const setting& list) {
    list.require_items("list where the rows go");
    list.read_items([&](const setting& item) {
      section output{item, section_kind::rule};
      if (output.has("from"))
        item.refuse("has a `from`", "remove it; the pipeline's `input` names the source's tables");
      keys.read("filters", [&](const setting& given) { output.inherit("filters", given); });
      keys.require("input", R"(input = "DATABASE.TABLE")", [&](const setting& given) {
        output.inherit("from", given);
        add(item, output);
      });
    });
  });
}

} // namespace

std::optional<table_name> split_at_dot(const std::string& text) {
  if (std::ranges::count(text, '.') != 1 || text.starts_with('.') || text.ends_with('.'))
    return std::nullopt;
  const auto dot = text.find('.');
  return table_name{.database = text.substr(0, dot), .table = text.substr(dot + 1)};
}

ddl_policy read_ddl_policy(const setting& given) {
  return read_choice<ddl_policy>(given, {"stop", "additive", "ignore"});
}

std::vector<std::string> read_columns(const setting& list) {
  std::vector<std::string> columns;
  list.read_items([&](const setting& item) {
    std::string column = item.text();
    if (lists(columns, column))
      item.refuse("lists this column twice", "remove one of the two");
    columns.push_back(std::move(column));
  });
  return columns;
}

bool overlap(const std::set<std::string>& one, const std::set<std::string>& other) {
  return one.empty() || other.empty() || std::ranges::find_first_of(one, other) != one.end();
}

std::vector<rule> read_rules(const section& top, const rule_terms& terms) {
  std::vector<rule> rules;
  std::vector<setting> places;
  const auto add = [&](const setting& whole, const section& keys) {
    rules.push_back(read_rule(whole, keys, rules, terms));
    places.push_back(whole);
  };
  top.read("tables", [&](const setting& list) {
    if (!list.node().is_array_of_tables())
      list.refuse("needs one rule or more", "start each rule with [[tables]], in double brackets");
    list.read_items([&](const setting& item) { add(item, {item, section_kind::rule}); });
  });
  top.read("pipelines", [&](const setting& list) {
    if (!list.node().is_array_of_tables())
      list.refuse("needs one pipeline or more",
                  "start each with [[pipelines]], in double brackets");
    list.read_items([&](const setting& item) { read_pipeline(item, add); });
  });
  join_documents(rules, places);

  const std::vector<endpoint>& targets = terms.plan->targets;
  top.read(top.has("tables") ? "tables" : "pipelines", [&](const setting& list) {
    for (const endpoint& each : targets)
      if (targets.size() > 1 && !rules.empty() &&
          std::ranges::all_of(rules_for_target(rules, each.name), &rule::exclude))
        list.refuse("has no rule for target " + each.name,
                    "name it under a rule's `targets`, or remove it");
  });
  return rules;
}

} // namespace penstock
