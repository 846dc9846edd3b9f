#include "core/rule.hpp"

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

} // namespace

bool is_glob(const std::string& pattern) {
  return std::ranges::any_of(pattern, is_wildcard);
}

bool glob_matches(const table_name& pattern, const table_name& name) {
  return part_matches(pattern.database, name.database) && part_matches(pattern.table, name.table);
}

std::optional<std::string_view> rule::target_column(std::string_view source_column) const {
  const auto is_it = [&](const std::string& name) {
    return equal_ignoring_case(name, source_column);
  };
  if (std::ranges::any_of(drop, is_it))
    return std::nullopt;
  for (const auto& [old_name, new_name] : rename)
    if (is_it(old_name))
      return new_name;
  return source_column;
}

std::optional<lob_policy> rule::policy_for(const column& target) const {
  auto found = empty_lobs.find(ascii_lower(target.name));
  if (found == empty_lobs.end() && target.is_lob)
    found = empty_lobs.find("");
  return found == empty_lobs.end() ? std::nullopt : std::optional{found->second};
}

bool rule::matches(const table_name& source) const {
  return glob_matches(from, source);
}

table_name rule::destination(const table_name& source) const {
  const auto fill = [&](const std::string& text) {
    return absl::StrReplaceAll(text, {{"{db}", source.database}, {"{table}", source.table}});
  };
  return {.database = fill(to.database), .table = fill(to.table)};
}

bool rule::merges() const {
  const auto lacks = [&](std::string_view placeholder) {
    return to_string(to).find(placeholder) == std::string::npos;
  };
  return (is_glob(from.database) && lacks("{db}")) || (is_glob(from.table) && lacks("{table}"));
}

std::size_t rule::specificity() const {
  const std::string pattern = to_string(from);
  const auto wildcards = static_cast<std::size_t>(std::ranges::count_if(pattern, is_wildcard));
  return (2 * (pattern.size() - wildcards)) + (wildcards == 0 ? 1 : 0);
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
  for (const rule& by : rules)
    if (!applies(by) && std::ranges::count(seen, by.from, &rule::from) == 0)
      seen.push_back({.location = by.location, .from = by.from, .exclude = true});
  return seen;
}

} // namespace penstock
