#pragma once

#include <sql.h>
#include <sqlext.h>

namespace penstock {

/// Owns an environment, a connection or a statement. Calls throw `link_error`.
class odbc_handle {
public:
  odbc_handle(SQLSMALLINT kind, SQLHANDLE parent);
  odbc_handle(const odbc_handle&) = delete;
  odbc_handle& operator=(const odbc_handle&) = delete;
  ~odbc_handle() { SQLFreeHandle(kind_, handle_); }

  [[nodiscard]] SQLHANDLE get() const { return handle_; }

  /// Takes the result of a call on it.
  void check(SQLRETURN result) const;
  /// With what the last call on it has left.
  [[noreturn]] void raise() const;

private:
  SQLSMALLINT kind_;
  SQLHANDLE handle_ = nullptr;
};

/// ODBC takes numbers in the place of pointers.
[[nodiscard]] inline SQLPOINTER odbc_number(SQLULEN number) {
  return reinterpret_cast<SQLPOINTER>(number); // NOLINT(performance-no-int-to-ptr)
}

} // namespace penstock
