#pragma once

#include "config/job.hpp"

namespace penstock {

/// Whether a change lets its table take writes meanwhile.
struct ddl_class {
  enum class kind : std::uint8_t { online, offline, unknown };

  kind answer = kind::unknown;
  table_name table;
  /// `instant` or `inplace`. Empty for any other.
  std::string algorithm;
  std::string reason;
  std::string server_version;
};

[[nodiscard]] std::string_view to_string(ddl_class::kind given);

/// Tries the statement on empty copies, in a database that it makes and removes. Of the real tables
/// it reads only the definitions. Throws `failure`.
[[nodiscard]] ddl_class classify_ddl(const endpoint& server, std::string_view sql,
                                     const std::string& database);

} // namespace penstock
