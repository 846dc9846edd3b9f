#pragma once

#include "migration/duplicate_finder.hpp"

namespace penstock {

/// Finds the keys that two source tables share although their rule says `disjoint`, and that no
/// target would notice, since the rows go to different shards. One serves all targets.
class disjoint_check {
public:
  explicit disjoint_check(std::filesystem::path state_dir) : state_dir_{std::move(state_dir)} {}

  void add(const layout& on, const family& kin, const source_table& from,
           std::span<const placed_row> rows);
  void finish(audit_report& report, const pace& time);

private:
  struct scope {
    std::string where;
    std::vector<std::string> columns;
  };

  std::filesystem::path state_dir_;
  /// Opened when it is first needed.
  std::optional<collision_log> log_;
  std::vector<scope> scopes_;
  /// By a family's first table.
  std::map<std::string, std::uint32_t> scope_numbers_;
};

} // namespace penstock
