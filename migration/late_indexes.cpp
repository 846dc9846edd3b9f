#include "migration/late_indexes.hpp"

#include "connectors/table_surveyor.hpp"
#include "core/text.hpp"
#include "migration/schema_diff.hpp"

#include <algorithm>

namespace penstock {
namespace {

constexpr std::chrono::seconds look_interval{1};

}

std::size_t defer_indexes(blueprint& plan) {
  // A column that counts up must lead an index from the start.
  const auto leads_counter = [&](const blueprint::index& index) {
    return std::ranges::any_of(plan.fields, [&](const blueprint::field& each) {
      return each.spec.shape.auto_increment &&
             equal_ignoring_case(each.spec.shape.name, index.parts.front().column);
    });
  };
  return std::erase_if(plan.indexes, [&](const blueprint::index& index) {
    return !index.is_unique() && !leads_counter(index);
  });
}

std::vector<std::string> plan_indexes(const layout& on, const blueprint& expected,
                                      const table_schema& found) {
  const blueprint present =
      on.time.persist([&] { return on.link.surveyor().read_blueprint(found); });
  std::vector<blueprint::index> absent = expected.indexes;
  std::erase_if(absent, [&](const blueprint::index& wanted) {
    return wanted.is_unique() ||
           std::ranges::any_of(present.indexes, [&](const blueprint::index& each) {
             const bool has_formula = std::ranges::any_of(
                 each.parts, [](const auto& part) { return part.column.empty(); });
             return equal_ignoring_case(each.name, wanted.name) ||
                    equal_ignoring_case(each.name, found.name.table + "_" + wanted.name) ||
                    (!has_formula && describe(each) == describe(wanted));
           });
  });
  return on.link.surveyor().indexing(absent, found.name);
}

// The server goes on with a statement whose answer was not waited for, so each try plans anew.
void build_indexes(const layout& on, const blueprint& expected, const table_schema& found) {
  for (std::vector<std::string> left; !(left = plan_indexes(on, expected, found)).empty();) {
    try {
      on.link.alter(left.front());
    } catch (const outage&) {
      on.time.rest(look_interval);
    } catch (const failure&) {
      if (plan_indexes(on, expected, found) == left)
        throw;
    }
  }
}

} // namespace penstock
