#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace penstock {

/// The servers that speak MySQL's protocol. `mysql` stands for MariaDB too.
enum class mysql_flavour : std::uint8_t { mysql, tidb, oceanbase };

/// From what VERSION() and @@version_comment give.
[[nodiscard]] mysql_flavour recognise_flavour(std::string_view version, std::string_view comment);

[[nodiscard]] std::string_view to_string(mysql_flavour flavour);

/// Whether a URL of this scheme names one of them.
[[nodiscard]] bool speaks_mysql(std::string_view scheme);
[[nodiscard]] std::uint16_t default_mysql_port(std::string_view scheme);

/// Settings of its own that the write protocol relies on. Some versions lack some of them.
[[nodiscard]] std::span<const std::string_view> own_settings(mysql_flavour flavour);

} // namespace penstock
