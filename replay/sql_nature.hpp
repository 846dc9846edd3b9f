#pragma once

#include "replay/sql_terms.hpp"

#include <optional>
#include <set>

namespace penstock {

/// What a statement can do beyond reading, and keeping its own session.
struct sql_powers {
  /// Locks count, and so does whatever could end a session's being read-only.
  bool writes = false;
  bool routines = false;
  bool files = false;
  /// Whatever is not understood counts too.
  bool admin = false;
};

/// select, insert, update, delete, replace, ddl, transaction, set, show, use, call or other.
[[nodiscard]] std::string_view kind_of(const sql_terms& terms);

/// `functions` are the server's stored ones, in lower case. In doubt, it says that it can.
[[nodiscard]] sql_powers powers_of(const sql_terms& terms, const std::set<std::string>& functions);

/// Whether two servers with the same rows owe it the same answer.
[[nodiscard]] bool has_settled_result(const sql_terms& terms);
/// Whether it names the row of a trigger. A general log has those statements too.
[[nodiscard]] bool is_from_trigger(const sql_terms& terms);
/// Nothing unless it is a USE.
[[nodiscard]] std::optional<std::string> database_used(std::string_view sql);
/// Whether it asks for its rows in an order.
[[nodiscard]] bool is_ordered(const sql_terms& terms);

} // namespace penstock
