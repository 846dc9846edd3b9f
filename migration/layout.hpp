#pragma once

#include "migration/source_survey.hpp"
#include "migration/table_choice.hpp"

#include <map>

namespace penstock {

/// The tables that one target has, and those that it should have. Calls throw `failure`.
class layout {
public:
  /// All but `label` must outlive it.
  layout(source_survey& from, target& to, const endpoint& at, const std::vector<rule>& by,
         const table_choice& chosen, const pace& limits, std::string label);

  /// What `schema create` makes of each of its destinations.
  [[nodiscard]] blueprint expect(const family& of) const;
  /// Has a schemaless target presume that it has all of those.
  void presume_tables() const;

  /// Null if the target lacks it.
  [[nodiscard]] const table_schema* find(const table_name& name) const;
  [[nodiscard]] bool covers(const table_name& name) const { return only.covers(name, names); }
  [[nodiscard]] std::string describe(const table_name& name) const {
    return prefix + to_string(name);
  }

  source_survey& sources;
  target& link;
  const endpoint& address;
  const std::vector<rule>& rules;
  const table_choice& only;
  const pace& time;
  /// What stands before a table's name to say that it is this target's.
  std::string prefix;
  naming names;
  /// Those with a destination that it `covers`.
  std::vector<family> families;
  /// By folded name.
  std::map<table_name, table_schema> existing;
};

} // namespace penstock
