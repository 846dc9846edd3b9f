#include "core/routing_gap.hpp"

#include "core/text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace penstock {
namespace {

bool is_same_list(const std::vector<std::string>& one, const std::vector<std::string>& other) {
  return std::ranges::is_permutation(one, other, equal_ignoring_case);
}

bool routes_alike(const rule& one, const rule& other) {
  return one.from == other.from && one.to == other.to && one.exclude == other.exclude &&
         one.sources == other.sources && one.placement == other.placement &&
         is_same_list(one.key, other.key) && is_same_list(one.drop, other.drop) &&
         one.operations.includes(other.operations) && other.operations.includes(one.operations);
}

/// Names that may match both patterns. A wildcard in a name stands for what no rule spells out.
std::set<std::string> blends(const std::string& one, const std::string& other) {
  return {one, other, absl::StrReplaceAll(one, {{"*", other}}),
          absl::StrReplaceAll(other, {{"*", one}})};
}

/// The source's tables are not known, so these stand for them: where a rule that has changed meets
/// any other, or none.
std::set<table_name> sample_names(const rule& changed, std::span<const rule> all) {
  std::set<std::string> sources{"*"};
  for (const rule& other : all)
    sources.insert(other.sources.begin(), other.sources.end());
  std::set<table_name> names;
  for (const rule& other : all)
    for (const std::string& database : blends(changed.from.database, other.from.database))
      for (const std::string& table : blends(changed.from.table, other.from.table))
        for (const std::string& source : sources)
          if (table_name name{database, table, source}; changed.matches(name))
            names.insert(std::move(name));
  return names;
}

std::optional<std::string> gap_at(const table_name& source, const rule* before, const rule* now,
                                  naming names) {
  if (now == nullptr || now->exclude)
    return std::nullopt;
  const std::string name = to_string(source);
  if (before == nullptr || before->exclude)
    return fmt::format("{} is applied, and was left out", name);
  const table_name old_place = names.fold(before->destination(source));
  if (const table_name place = names.fold(now->destination(source)); place != old_place)
    return fmt::format("{} goes to {}, and went to {}", name, to_string(place),
                       to_string(old_place));
  for (const auto& [key, text] : before->placement)
    if (!now->placement.contains(key) || now->placement.at(key) != text)
      return fmt::format("{} has another `{}`", name, key);
  for (const auto& [key, text] : now->placement)
    if (key != "where" && key != "bucket" && !before->placement.contains(key))
      return fmt::format("{} has a new `{}`", name, key);
  if (!is_same_list(before->key, now->key))
    return fmt::format("{} has another `key`", name);
  if (!before->operations.includes(now->operations))
    return fmt::format("{} has more `operations`", name);
  for (const std::string& column : before->drop)
    if (now->target_column(column))
      return fmt::format("{} keeps column {}, which was dropped", name, column);
  return std::nullopt;
}

} // namespace

std::optional<std::string> find_routing_gap(std::span<const rule> earlier,
                                            std::span<const rule> later, naming names) {
  std::vector<rule> all{later.begin(), later.end()};
  all.insert(all.end(), earlier.begin(), earlier.end());
  for (const rule& by : all) {
    const auto is_like_it = [&](const rule& other) { return routes_alike(by, other); };
    if (std::ranges::any_of(earlier, is_like_it) && std::ranges::any_of(later, is_like_it))
      continue;
    for (const table_name& source : sample_names(by, all)) {
      try {
        if (auto gap = gap_at(source, best_rule(earlier, source), best_rule(later, source), names))
          return gap;
      } catch (const failure&) { // NOLINT(bugprone-empty-catch): no message gets past a tie.
      }
    }
  }
  return std::nullopt;
}

} // namespace penstock
