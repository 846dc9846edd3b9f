#pragma once

#include <optional>
#include <string>

namespace penstock {

/// Posts JSON, and follows no redirect. Returns why that failed, without the URL, if it did.
[[nodiscard]] std::optional<std::string> post_json(const std::string& url, const std::string& body);

} // namespace penstock
