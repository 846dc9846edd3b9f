#pragma once

#include <string>
#include <string_view>

namespace penstock {

/// Each as a job file must have it, whatever it holds.
[[nodiscard]] std::string toml_text(std::string_view text);
[[nodiscard]] std::string toml_key(std::string_view key);

} // namespace penstock
