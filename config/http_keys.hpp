#pragma once

#include "config/job.hpp"

namespace penstock {

class section;

/// Takes HOST:PORT. Throws `failure`, whose `what` continues a sentence about the setting.
[[nodiscard]] http_config parse_http_address(std::string_view text);

[[nodiscard]] std::optional<http_config> read_http(const section& top);

} // namespace penstock
