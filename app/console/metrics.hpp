#pragma once

#include "app/console/node_panel.hpp"
#include "app/report.hpp"

namespace penstock {

/// Prometheus's text format, from what `lookout::read` gives. No label names a table, a topic or a
/// partition, so the series are few however many of those there are. `node` may be null.
[[nodiscard]] std::string render_metrics(const json& live, const node_panel* node);

} // namespace penstock
