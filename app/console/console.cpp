#include "app/console/console.hpp"

#include "app/console/desk.hpp"
#include "app/console/doorkeeper.hpp"
#include "app/console/guarded_server.hpp"
#include "app/console/metrics.hpp"
#include "app/console/web_files.hpp"
#include "config/http_keys.hpp"

#include <spdlog/spdlog.h>

#include <thread>

namespace penstock {
namespace {

using httplib::Request;
using httplib::Response;
using handling = httplib::Server::HandlerResponse;

constexpr std::size_t threads = 12;
constexpr std::size_t most_request_bytes = std::size_t{2} << 20U;
constexpr int deepest_request = 8;

// Nothing inline runs, and nothing comes from elsewhere: so even markup in a row would do no harm.
constexpr const char* content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for "
    "'script'";

void answer(Response& response, int status, const json& body) {
  response.status = status;
  response.set_content(to_text(body) + "\n", "application/json");
}

void refuse(Response& response, int status, const diagnostic& problem) {
  answer(response, status, {{"problems", problems_json({&problem, 1})}});
}

json read_request(const Request& request) {
  json given = json::object();
  for (const auto& [name, text] : request.method == "GET" ? request.params : httplib::Params{})
    given[name] = text;
  if (request.body.empty())
    return given;
  return json::parse(request.body, [](int depth, json::parse_event_t, json&) {
    if (depth > deepest_request)
      throw failure{{.what = "the request is nested too deeply"}};
    return true;
  });
}

const char* media_type(std::string_view name) {
  if (name.ends_with(".html"))
    return "text/html; charset=utf-8";
  if (name.ends_with(".css"))
    return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/javascript; charset=utf-8";
}

} // namespace

class console::server {
public:
  server(const invocation& job, const http_config& settings,
         const std::filesystem::path& token_file, const std::shared_ptr<node_panel>& node)
      : keeper_{settings, token_file}, node_{node} {
    configure();
    port_ = settings.port == 0 ? http_.bind_to_any_port(settings.host) : settings.port;
    if (port_ < 0 || (settings.port != 0 && !http_.bind_to_port(settings.host, port_)))
      throw failure{{settings.location,
                     fmt::format("port {} of {} is taken, or not this machine's", settings.port,
                                 settings.host),
                     "nothing was started",
                     "choose another with --http HOST:PORT; a further node on this machine needs "
                     "its own, or --http off"}};
    desk_.emplace(job, node);
    add_routes();
  }

  [[nodiscard]] int port() const { return port_; }
  void serve() { http_.listen_after_bind(); }

  void close() {
    desk_->close();
    is_closed_ = true;
    http_.stop();
  }

private:
  void configure() {
    http_.new_task_queue = [] { return new httplib::ThreadPool{threads}; };
    // The library's own options would let two nodes share a port.
    http_.set_socket_options([](socket_t listener) {
      const int yes = 1;
      setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    http_.set_payload_max_length(most_request_bytes);
    http_.set_default_headers({{"Content-Security-Policy", content_policy},
                               {"X-Content-Type-Options", "nosniff"},
                               {"Referrer-Policy", "no-referrer"},
                               {"Cache-Control", "no-store"}});
    http_.set_pre_routing_handler([this](const Request& request, Response& response) {
      return admits(request, response) ? handling::Unhandled : handling::Handled;
    });
  }

  /// Before any body is read.
  bool admits(const Request& request, Response& response) const {
    const std::string host = request.get_header_value("Host");
    const bool is_api = request.path.starts_with("/api/");
    if (is_closed_)
      refuse(response, 503, {.what = "the console is closing"});
    else if (!keeper_.knows_host(host))
      refuse(response, 403,
             {.what = "this machine is not known by that name",
              .fix = "use its address, or list the name under `http_names`"});
    else if (!doorkeeper::is_own_origin(request.get_header_value("Origin"), host))
      refuse(response, 403,
             {.what = "the request comes from another site's page",
              .fix = "have any proxy pass the Host header on"});
    else if (is_api && !keeper_.has_token(request.get_header_value("Authorization")))
      refuse(response, 401,
             {.what = "the token is missing or wrong",
              .fix = "send `Authorization: Bearer TOKEN`, with `http_token` or the file that the "
                     "log names"});
    else if (request.method != "GET" && request.method != "HEAD" &&
             (!is_api || request.method != "POST"))
      refuse(response, 405, {.what = "this path takes no such method"});
    else if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
             (request.method == "POST" && !request.has_header("Content-Length")))
      refuse(response, 411,
             {.what = "a request needs its length, and no encoding",
              .fix = "with curl, add --data '{}'"});
    else
      return true;
    if (response.status == 401)
      response.set_header("WWW-Authenticate", "Bearer");
    return false;
  }

  void add_routes() {
    http_.Get("/healthz", [](const Request&, Response& response) {
      response.set_content("ok\n", "text/plain");
    });
    http_.Get("/readyz", [this](const Request&, Response& response) {
      const std::string why = node_ ? node_->why_unready() : "";
      response.status = why.empty() ? 200 : 503;
      response.set_content((why.empty() ? "ok" : why) + "\n", "text/plain");
    });
    http_.Get("/metrics", [this](const Request&, Response& response) {
      response.set_content(render_metrics(desk_->watcher().read(), node_.get()),
                           "text/plain; version=0.0.4; charset=utf-8");
    });
    http_.Get("/api/[a-z/]{1,40}", std::bind_front(&server::act, this));
    http_.Post("/api/[a-z/]{1,40}", std::bind_front(&server::act, this));
    for (const web_file& each : web_files())
      http_.Get(each.name == "index.html" ? "/" : "/" + std::string{each.name},
                [&each](const Request&, Response& response) {
                  response.set_content(each.contents.data(), each.contents.size(),
                                       media_type(each.name));
                });
  }

  void act(const Request& request, Response& response) {
    const auto found = desk_->actions().find(request.method + " " + request.path);
    if (found == desk_->actions().end()) {
      refuse(response, 404, {.what = "the API has no such path, or not for this method"});
      return;
    }
    try {
      answer(response, 200, found->second(read_request(request)));
    } catch (const failure& refused) {
      refuse(response, 409, refused.problem());
    } catch (const json::exception&) { // Its message may quote a password.
      refuse(response, 400,
             {.what = "the request is not the JSON object that this path takes",
              .effect = "nothing was changed"});
    }
  }

  doorkeeper keeper_;
  std::shared_ptr<node_panel> node_;
  /// It starts to look only once the port is had.
  std::optional<desk> desk_;
  guarded_server http_;
  int port_ = 0;
  std::atomic<bool> is_closed_ = false;
};

console::console(const invocation& job, const http_config& settings,
                 const std::filesystem::path& state_dir, const std::shared_ptr<node_panel>& node) {
  const std::filesystem::path token_file = state_dir / "console-token";
  server_ = std::make_shared<server>(job, settings, token_file, node);
  // The thread keeps it, so that no browser and no server that is away holds up the end.
  std::thread{[kept = server_] { kept->serve(); }}.detach();
  const bool is_ipv6 = settings.host.find(':') != std::string::npos;
  spdlog::info("the console is at http://{}:{}/, and its token is {}",
               is_ipv6 ? "[" + settings.host + "]" : settings.host, server_->port(),
               settings.token.empty() ? "in " + token_file.string() : "`http_token`");
}

console::~console() {
  server_->close();
  // The lookout may be waiting for a server, and the process is about to end.
  std::thread{[kept = std::move(server_)]() mutable { kept.reset(); }}.detach();
}

std::optional<http_config> choose_http(const std::optional<http_config>& of_job,
                                       const std::string& option) {
  if (option == "off" || (option.empty() && of_job.value_or(http_config{}).host.empty()))
    return std::nullopt;
  http_config chosen = of_job.value_or(http_config{});
  try {
    if (!option.empty()) {
      const http_config given = parse_http_address(option);
      chosen = {"--http", given.host, given.port, chosen.token, chosen.names};
    }
  } catch (const failure& bad) {
    throw failure{{.what = "--http " + bad.problem().what,
                   .effect = "nothing was started",
                   .fix = bad.problem().fix}};
  }
  return chosen;
}

} // namespace penstock
