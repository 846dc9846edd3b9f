#include "migration/bound_layout.hpp"

#include <algorithm>
#include <utility>

namespace penstock {
namespace {

catalog bind_tables(const job& plan, layout& on) {
  std::vector<table_schema> definitions;
  definitions.reserve(on.existing.size());
  for (auto& [name, definition] : std::exchange(on.existing, {}))
    definitions.push_back(std::move(definition));
  std::vector<diagnostic> left_to_check;
  return {on.rules,      std::move(definitions), on.names,
          plan.spread(), left_to_check,          {.has_sources = true}};
}

} // namespace

bound_layout::bound_layout(const job& plan, layout& on)
    : tables{bind_tables(plan, on)}, sources{on.time.persist([&] {
        return std::make_unique<source_tables>(plan.sources, plan.name, tables);
      })},
      brake_{plan, on.address}, time_{on.time} {}

void bound_layout::read(table_pages pages, const std::function<void(std::span<const row>)>& visit) {
  for (;;) {
    brake_.await_calm(time_);
    const std::vector<row> page = pages.next(time_);
    if (page.empty())
      return;
    visit(page);
    brake_.pay(std::ssize(page), time_);
  }
}

const feeder* bound_layout::find_feeder(const family& kin, const source_table& from) {
  const auto [known, is_new] = is_bound_.try_emplace(&kin);
  if (is_new)
    known->second = std::ranges::all_of(kin.destinations, [&](const table_name& name) {
      return tables.find_table(name) != nullptr;
    });
  if (!known->second)
    return nullptr;
  const feeder_list all = sources->feeders_of(*tables.find_table(kin.destinations.front()));
  const auto found = std::ranges::find(all, from.name, &feeder::name);
  return found == all.end() ? nullptr : *found;
}

} // namespace penstock
