#include "tests/stores/web.hpp"

#include "tests/support/surroundings.hpp"

#include <httplib.h>

#include <thread>

namespace penstock::test {
namespace {

/// Not the requests that define or sample the index or table.
bool is_for_rows(const web_request& request, const std::string& home) {
  const auto has = [&](const std::string& part) {
    return request.target.find(home + part) != std::string::npos;
  };
  const bool is_for_cells = request.target.starts_with("/default%3A" + home);
  return has("/_bulk") || has("/_mget") || (is_for_cells && !has("/schema") && !has("/*"));
}

} // namespace

web_reply call(const std::string& url, const web_request& request) {
  httplib::Client client{"http" + url.substr(url.find("://"))};
  client.set_url_encode(false);
  client.set_tcp_nodelay(true);
  client.set_read_timeout(60);
  httplib::Request sent;
  sent.method = request.method;
  sent.path = request.target;
  sent.body = request.body;
  sent.headers = {{"Accept", "application/json"}, {"Content-Type", request.content_type}};
  const httplib::Result got = client.send(sent);
  return got ? web_reply{got->status, got->body} : web_reply{502, to_string(got.error())};
}

struct proxy::listener {
  std::unique_ptr<httplib::Server> server;
  std::jthread thread;
};

proxy::proxy(handler answer, const std::optional<std::string>& certificates)
    : listener_{std::make_unique<listener>()} {
  listener_->server =
      certificates
          ? std::make_unique<httplib::SSLServer>((*certificates + "/localhost.pem").c_str(),
                                                 (*certificates + "/localhost.key").c_str())
          : std::make_unique<httplib::Server>();
  httplib::Server& server = *listener_->server;
  const auto serve = [answer = std::move(answer)](const httplib::Request& request,
                                                  httplib::Response& response) {
    const web_reply reply = answer({request.method, request.target, request.body,
                                    request.get_header_value("Content-Type"),
                                    request.get_header_value("Authorization")});
    response.status = reply.status;
    response.set_content(reply.body, "application/json");
  };
  // The library would wait for the body of a POST that has none.
  server.set_pre_routing_handler([serve](const auto& request, auto& response) {
    if (request.has_header("Content-Length"))
      return httplib::Server::HandlerResponse::Unhandled;
    serve(request, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Get(".*", serve).Post(".*", serve).Put(".*", serve).Delete(".*", serve);
  server.set_keep_alive_max_count(1); // An idle connection would keep one of its threads.
  server.set_tcp_nodelay(true);
  port_ = server.bind_to_any_port("127.0.0.1");
  listener_->thread = std::jthread{[&server] { server.listen_after_bind(); }};
  if (port_ < 0 || !eventually([&] { return server.is_running(); }))
    throw std::runtime_error{"the proxy does not listen"};
}

proxy::~proxy() {
  listener_->server->stop();
}

std::string proxy::in_place_of(const std::string& url) const {
  return url.substr(0, url.find(':')) + "://127.0.0.1:" + std::to_string(port_);
}

trap::trap(std::string url, std::string home, int passing)
    : url_{std::move(url)}, home_{std::move(home)}, passing_{passing},
      proxy_{[this](const web_request& request) { return answer(request); }} {}

void trap::open(state how) {
  state_ = how;
  state_.notify_all();
  for (int left = in_flight_; left > 0; left = in_flight_)
    in_flight_.wait(left);
}

web_reply trap::answer(const web_request& request) {
  if (!is_for_rows(request, home_) || passing_-- > 0)
    return call(url_, request);
  ++in_flight_;
  state_.wait(state::shut);
  web_reply reply = state_ == state::delivering ? call(url_, request) : web_reply{503, "{}"};
  --in_flight_;
  in_flight_.notify_all();
  return reply;
}

} // namespace penstock::test
