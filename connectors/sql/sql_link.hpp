#pragma once

#include "connectors/sql/statement.hpp"
#include "core/row.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace penstock {

/// What a server or its client library said, before an engine has decided what it means.
class link_error : public std::runtime_error {
public:
  link_error(const std::string& message, std::string sql_state, int own_code = 0)
      : std::runtime_error{message}, state{std::move(sql_state)}, code{own_code} {}

  /// The standard's five characters. They start with 08 if the connection is gone.
  std::string state;
  int code;
};

/// An open connection through some client library. Any call may throw `link_error`.
/// Destroying it rolls back.
class sql_link {
public:
  virtual ~sql_link() = default;

  virtual std::vector<row> send(const statement& sql) = 0;
  virtual void begin() = 0;
  virtual void commit() = 0;
  virtual void rollback() = 0;
};

} // namespace penstock
