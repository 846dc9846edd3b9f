#pragma once

#include "migration/layout.hpp"

#include <set>

namespace penstock {

/// `index (user_id)`.
[[nodiscard]] std::string describe(const blueprint::index& of);

struct schema_difference {
  /// `table`, `column cents` or `index (user_id)`.
  std::string subject;
  /// Each is nothing where there is no such thing.
  std::optional<std::string> found;
  std::optional<std::string> expected;

  auto operator<=>(const schema_difference&) const = default;
};

/// Tables that differ in the same way from the same standard.
struct schema_group {
  endpoint_role side = endpoint_role::source;
  /// The source table that is the standard, or the place of the rule that gives it.
  std::string model;
  std::vector<schema_difference> differences;

  auto operator<=>(const schema_group&) const = default;
};

/// Gathers how tables differ from what they should be. Calls throw `failure`.
struct schema_diff {
  /// With the others of its family. Does nothing for a table that it has seen.
  void compare_sources(const layout& on, const family& kin);
  void compare_targets(const layout& on, const family& kin);

  /// Each with its tables.
  std::map<schema_group, std::set<std::string>> groups;
  std::set<std::string> source_tables;
  std::set<std::string> target_tables;
};

} // namespace penstock
