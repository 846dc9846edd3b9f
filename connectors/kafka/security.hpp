#pragma once

#include "config/job.hpp"
#include "core/diagnostic.hpp"

#include <vector>

namespace penstock::kafka {

/// librdkafka ignores TLS and SASL settings that `security.protocol` does not turn on. This finds
/// where a connection would be less safe than its properties suggest.
[[nodiscard]] std::vector<diagnostic> check_security(const stream_config& stream);

} // namespace penstock::kafka
