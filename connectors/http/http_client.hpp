#pragma once

#include "config/job.hpp"

#include <memory>
#include <string>
#include <string_view>

namespace penstock {

struct http_reply {
  long status = 0;
  std::string body;

  [[nodiscard]] bool is_ok() const { return status / 100 == 2; }
};

/// Speaks JSON to one server, over a connection that it keeps. It follows no redirect and uses no
/// proxy. It serves one thread at a time; a copy has its own connection.
class http_client {
public:
  /// It logs in with the address's user, or with `authorization`, the value of that header.
  http_client(endpoint address, std::uint16_t usual_port, std::string authorization = {});
  http_client(const http_client& other)
      : http_client{other.address_, other.address_.port.value_or(0), other.authorization_} {}
  http_client& operator=(const http_client&) = delete;
  ~http_client();

  /// Throws `outage` if the server is away or overloaded, and `failure` if it refuses the login.
  http_reply send(const char* method, const std::string& path, std::string_view body = {},
                  std::string_view content_type = "application/json");

  /// For a reply that makes no sense. `what` must not quote a row.
  [[noreturn]] void refuse(std::string_view what) const;

  [[nodiscard]] const endpoint& address() const { return address_; }

private:
  endpoint address_;
  std::string authorization_;
  std::string base_;
  void* handle_;
};

/// For one segment of a path, or a value in a query.
[[nodiscard]] std::string url_escaped(std::string_view text);

} // namespace penstock
