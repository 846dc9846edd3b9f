#pragma once

#include "core/schema.hpp"

#include <span>
#include <string>

namespace penstock {

/// As `dialect::hash_sum`. MySQL and MariaDB give the same sum for the same values, in any charset.
[[nodiscard]] std::string mysql_hash_sum(const table& of, std::span<const std::size_t> columns);

} // namespace penstock
