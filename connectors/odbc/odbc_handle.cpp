#include "connectors/odbc/odbc_handle.hpp"

#include "connectors/sql/sql_link.hpp"

#include <array>

namespace penstock {

odbc_handle::odbc_handle(SQLSMALLINT kind, SQLHANDLE parent) : kind_{kind} {
  if (!SQL_SUCCEEDED(SQLAllocHandle(kind, parent, &handle_)))
    throw link_error{"the ODBC driver gives no handle", "08003"};
}

void odbc_handle::check(SQLRETURN result) const {
  if (!SQL_SUCCEEDED(result) && result != SQL_NO_DATA)
    raise();
}

void odbc_handle::raise() const {
  link_error found{"the ODBC driver gives no reason", "HY000"};
  std::array<SQLCHAR, SQL_SQLSTATE_SIZE + 1> state{};
  std::array<SQLCHAR, SQL_MAX_MESSAGE_LENGTH> message{};
  SQLINTEGER code = 0;
  SQLSMALLINT length = 0;
  // Warnings, whose class is 01, count only if there is nothing else.
  for (SQLSMALLINT record = 1; SQL_SUCCEEDED(SQLGetDiagRec(
           kind_, handle_, record, state.data(), &code, message.data(), message.size(), &length));
       ++record) {
    found = {reinterpret_cast<const char*>(message.data()),
             reinterpret_cast<const char*>(state.data()), code};
    if (!found.state.starts_with("01"))
      break;
  }
  throw link_error{found};
}

} // namespace penstock
