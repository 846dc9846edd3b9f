#pragma once

#include "core/alteration.hpp"
#include "core/catalog.hpp"
#include "core/event.hpp"

#include <string>
#include <vector>

namespace penstock {

/// The source changed rows and did not publish them.
class lost_rows : public failure {
public:
  lost_rows(const table_name& source, std::string_view cause);
};

/// Decides whether a partition may pass one statement of the source. It asks only whether the
/// target fits the result, so a statement that comes twice, or from several shards, passes the
/// second time.
///
/// Returns what an operator should hear of. Throws `unfit_target` if changing the target would let
/// it pass, and `lost_rows` if the statement changed rows without publishing them.
[[nodiscard]] std::vector<std::string>
review_ddl(const catalog& tables, std::vector<alteration> steps, type_reliance reliance);

/// The same for any event that has no row. `source` is as for a `router`.
[[nodiscard]] std::vector<std::string> review_event(const catalog& tables, const event& given,
                                                    type_reliance reliance,
                                                    const std::string& source = {});

} // namespace penstock
