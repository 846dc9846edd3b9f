#include "migration/layout.hpp"

#include "migration/table_design.hpp"

#include <algorithm>

namespace penstock {

layout::layout(source_survey& from, target& to, const endpoint& at, const std::vector<rule>& by,
               const table_choice& chosen, const pace& limits, std::string label)
    : sources{from}, link{to}, address{at}, rules{by}, only{chosen}, time{limits},
      prefix{std::move(label)}, names{time.persist([&] { return link.names(); })},
      families{sources.find_families(rules, names)} {
  std::erase_if(families, [&](const family& each) {
    return std::ranges::none_of(each.destinations,
                                [&](const table_name& name) { return covers(name); });
  });
  for (table_schema& definition : time.persist([&] { return link.describe(rules); })) {
    table_name folded = names.fold(definition.name);
    existing.emplace(std::move(folded), std::move(definition));
  }
}

blueprint layout::expect(const family& of) const {
  blueprint designed = sources.read_blueprint(of.model);
  try {
    designed = design_table(*of.model.by, std::move(designed));
  } catch (const failure& unfit) {
    diagnostic problem = unfit.problem();
    problem.what = "for " + penstock::describe(of.model) + ", " + problem.what;
    throw failure{problem};
  }
  return time.persist([&] {
    blueprint plan = designed;
    link.surveyor().adapt(plan);
    return plan;
  });
}

void layout::presume_tables() const {
  for (const family& kin : families) {
    const blueprint expected = expect(kin);
    for (const table_name& name : kin.destinations)
      for (const std::string& statement : link.surveyor().creation(expected, name))
        link.presume(statement);
  }
}

const table_schema* layout::find(const table_name& name) const {
  const auto found = existing.find(names.fold(name));
  return found == existing.end() ? nullptr : &found->second;
}

} // namespace penstock
