#include "core/rule.hpp"

#include "core/canonical.hpp"
#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

namespace penstock {
namespace {

bool is_wildcard(char letter) {
  return letter == '*' || letter == '?';
}

bool part_matches(const std::string& pattern, const std::string& name) {
  const auto only_wildcards = absl::StrReplaceAll(pattern, {{"\\", "\\\\"}, {"[", "\\["}});
  return fnmatch(only_wildcards.c_str(), name.c_str(), 0) == 0;
}

std::string fill(const std::string& text, const table_name& source) {
  return absl::StrReplaceAll(text, {{"{db}", source.database},
                                    {"{table}", source.table},
                                    {"{source}", source.source.empty() ? "*" : source.source}});
}

/// Whether two of the rule's tables can fill these templates alike.
bool blends(const rule& by, const std::string& templates) {
  const auto lacks = [&](std::string_view placeholder) {
    return templates.find(placeholder) == std::string::npos;
  };
  if (is_glob(by.from.table) && lacks("{table}"))
    return true;
  if (by.applied_copy)
    return false;
  return (is_glob(by.from.database) && lacks("{db}")) || (by.spans_sources && lacks("{source}"));
}

} // namespace

const sharding::place& sharding::find(std::span<const value> inputs) const {
  const auto shard = formula.evaluate(inputs);
  auto found = places.find(shard.value_or(""));
  if (shard && found == places.end()) // 0042 is 42.
    found = places.find(plain_decimal(*shard).value_or(*shard));
  if (shard && found != places.end())
    return found->second;
  const char* result =
      shard && shard->starts_with('-') ? "a negative number" : "none of the rule's shards";
  bad_message(
      fmt::format("gives {}", shard ? result : "NULL"),
      "say where such rows go, as in mod(coalesce(x, 0), N), or add their key to the lookup");
}

bool is_glob(const std::string& pattern) {
  return std::ranges::any_of(pattern, is_wildcard);
}

bool glob_matches(const table_name& pattern, const table_name& name) {
  return part_matches(pattern.database, name.database) && part_matches(pattern.table, name.table);
}

std::optional<std::string_view> rule::target_column(std::string_view source_column) const {
  const auto name = follow(filters, source_column).name;
  return name ? final_column(*name) : std::nullopt;
}

std::vector<column> rule::products() const {
  std::vector<column> kept;
  for (column& made : products_of(filters)) {
    if (const auto name = final_column(made.name)) {
      made.name = std::string{*name};
      kept.push_back(std::move(made));
    }
  }
  return kept;
}

std::optional<std::string_view> rule::final_column(std::string_view filtered_column) const {
  const auto is_it = [&](const std::string& name) {
    return equal_ignoring_case(name, filtered_column);
  };
  if (std::ranges::any_of(drop, is_it))
    return std::nullopt;
  for (const auto& [old_name, new_name] : rename)
    if (is_it(old_name))
      return new_name;
  return filtered_column;
}

std::optional<lob_policy> rule::policy_for(const column& target) const {
  auto found = empty_lobs.find(ascii_lower(target.name));
  if (found == empty_lobs.end() && target.is_lob)
    found = empty_lobs.find("");
  return found == empty_lobs.end() ? std::nullopt : std::optional{found->second};
}

bool rule::matches(const table_name& source) const {
  return glob_matches(from, source) &&
         (sources.empty() || source.source.empty() || sources.contains(source.source));
}

bool rule::is_spare_copy(const table_name& source) const {
  return applied_copy && (!glob_matches(*applied_copy, source) ||
                          (!applied_copy->source.empty() && applied_copy->source != source.source));
}

table_name rule::destination(const table_name& source) const {
  return {.database = fill(to.database, source), .table = fill(to.table, source)};
}

std::optional<table_name> rule::destination(const table_name& source,
                                            const sharding::place& shard) const {
  if (!shard.targets.empty() && !target.empty() && !shard.targets.contains(target))
    return std::nullopt;
  return table_name{.database = fill(shard.to.database, source),
                    .table = fill(shard.to.table, source)};
}

std::set<table_name> rule::destinations(const table_name& source) const {
  if (!shards)
    return {destination(source)};
  std::set<table_name> names;
  for (const auto& [label, shard] : shards->places)
    if (auto name = destination(source, shard))
      names.insert(std::move(*name));
  return names;
}

std::optional<std::string> rule::origin_value(std::string_view column_name,
                                              const table_name& source) const {
  for (const auto& [name, text] : origin)
    if (equal_ignoring_case(name, column_name))
      return fill(text, source);
  return std::nullopt;
}

std::optional<std::vector<std::size_t>> rule::columns_for(const expression& formula,
                                                          const table_schema& in) const {
  std::vector<std::size_t> found;
  for (const std::string& name : formula.columns()) {
    const auto renamed =
        origin_value(name, from) ? std::optional<std::string_view>{name} : target_column(name);
    const auto index = renamed ? in.find_column(*renamed) : std::nullopt;
    if (!index || in.columns[*index].generated)
      return std::nullopt;
    found.push_back(*index);
  }
  return found;
}

bool rule::merges() const {
  return blends(*this, to_string(to));
}

bool rule::merges_keys() const {
  std::string templates = to_string(to);
  for (const auto& [name, text] : origin)
    templates += text;
  return blends(*this, templates);
}

std::size_t rule::specificity() const {
  const std::string pattern = to_string(from);
  const auto wildcards = static_cast<std::size_t>(std::ranges::count_if(pattern, is_wildcard));
  return (4 * (pattern.size() - wildcards)) + (wildcards == 0 ? 2 : 0) + (sources.empty() ? 0 : 1);
}

const rule* best_rule(std::span<const rule> rules, const table_name& source) {
  const rule* best = nullptr;
  const rule* tied = nullptr;
  for (const rule& candidate : rules) {
    if (!candidate.matches(source))
      continue;
    if (best == nullptr || candidate.specificity() > best->specificity()) {
      best = &candidate;
      tied = nullptr;
    } else if (candidate.specificity() == best->specificity()) {
      tied = &candidate;
    }
  }
  if (tied != nullptr)
    bad_message(fmt::format("the rules at {} and {} match {} equally well", best->location,
                            tied->location, to_string(source)),
                "add a rule that names this table exactly");
  return best;
}

std::vector<rule> rules_for_target(std::span<const rule> rules, const std::string& name) {
  const auto applies = [&](const rule& by) {
    return by.targets.empty() || by.targets.contains(name);
  };
  std::vector<rule> seen;
  std::ranges::copy_if(rules, std::back_inserter(seen), applies);
  for (rule& by : seen)
    by.target = name;
  const auto is_replaced = [&](const rule& by) {
    return std::ranges::any_of(seen, [&](const rule& other) {
      return other.from == by.from && other.sources == by.sources;
    });
  };
  for (const rule& by : rules)
    if (!applies(by) && !is_replaced(by))
      seen.push_back(
          {.location = by.location, .from = by.from, .exclude = true, .sources = by.sources});
  return seen;
}

} // namespace penstock
