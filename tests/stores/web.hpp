#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace penstock::test {

struct web_request {
  std::string method;
  /// The path and the query, as on the wire.
  std::string target;
  std::string body;
  std::string content_type = "application/json";
  std::string authorization;
};

struct web_reply {
  int status = 0;
  std::string body;
};

/// Sends plain HTTP to the host and port of a store's URL. Status 502 stands for no answer.
web_reply call(const std::string& url, const web_request& request);

/// An HTTP server on loopback, whose handler may pass requests on with `call`.
class proxy {
public:
  /// It runs on several threads at once.
  using handler = std::function<web_reply(const web_request&)>;

  /// With the folder of the test certificates, it speaks TLS as `localhost`.
  explicit proxy(handler answer, const std::optional<std::string>& certificates = {});
  proxy(const proxy&) = delete;
  proxy& operator=(const proxy&) = delete;
  ~proxy();

  [[nodiscard]] int port() const { return port_; }
  /// The URL of that kind of store, at this proxy.
  [[nodiscard]] std::string in_place_of(const std::string& url) const;

private:
  struct listener;

  std::unique_ptr<listener> listener_;
  int port_ = 0;
};

/// A proxy that keeps requests for one index's or table's rows in flight, for as long as a test
/// likes. The store gets them even if their sender has died meanwhile.
class trap {
public:
  /// It lets `passing` of them through, and catches the rest.
  trap(std::string url, std::string home, int passing = 0);
  trap(const trap&) = delete;
  trap& operator=(const trap&) = delete;
  ~trap() { open(state::dropping); }

  [[nodiscard]] std::string url() const { return proxy_.in_place_of(url_); }
  [[nodiscard]] bool has_caught() const { return in_flight_ > 0; }
  /// Both return when none is left, and treat later ones alike.
  void deliver() { open(state::delivering); }
  void drop() { open(state::dropping); }

private:
  enum class state : std::uint8_t { shut, delivering, dropping };

  void open(state how);
  web_reply answer(const web_request& request);

  std::string url_;
  std::string home_;
  std::atomic<int> passing_;
  std::atomic<int> in_flight_ = 0;
  std::atomic<state> state_ = state::shut;
  proxy proxy_;
};

} // namespace penstock::test
