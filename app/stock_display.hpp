#pragma once

#include "app/report.hpp"
#include "migration/stocktaking.hpp"

namespace penstock {

[[nodiscard]] json stock_json(const stock& found);
/// It ends with an empty line.
[[nodiscard]] std::string stock_text(const stock& found);

} // namespace penstock
