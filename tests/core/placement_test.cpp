#include "core/placement.hpp"

#include "core/diagnostic.hpp"
#include "tests/support/catch.hpp"

namespace penstock::test {
namespace {

TEST_CASE("an old image of only the primary key is refused where the rule needs more") {
  const table orders{{.columns = {{.name = "id"}, {.name = "state"}},
                      .unique_keys = {{.parts = {{.column = 0}}, .primary = true}}},
                     0};
  CHECK_NOTHROW(require_placed_by_key({}, orders));
  CHECK_NOTHROW(require_placed_by_key({.where = expression{"id > 5", {}}}, orders));
  CHECK_THROWS_AS(require_placed_by_key({.where = expression{"state = 'on'", {}}}, orders),
                  failure);
  CHECK_THROWS_AS(require_placed_by_key({.key = {"state"}}, orders), failure);
}

} // namespace
} // namespace penstock::test
