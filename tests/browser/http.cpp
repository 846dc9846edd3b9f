#include "tests/browser/http.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include <stdexcept>

namespace penstock::test {
namespace {

/// The rest of the line that has `label`.
std::string after(const std::string& text, const std::string& label) {
  const std::size_t start = text.find(label) + label.size();
  return text.substr(start, text.find_first_of("\"\n", start) - start);
}

} // namespace

reply exchange(int port, const std::string& method, const std::string& path,
               const header_map& headers, const std::string& body) {
  httplib::Client client{"127.0.0.1", port};
  client.set_read_timeout(std::chrono::minutes{3});
  httplib::Request request;
  request.method = method;
  request.path = path;
  request.headers = {headers.begin(), headers.end()};
  request.body = body;
  if (!body.empty())
    request.set_header("Content-Type", "application/json");
  const httplib::Result answer = client.send(request);
  if (!answer)
    return {};
  return {answer->status, answer->body, {answer->headers.begin(), answer->headers.end()}};
}

served::served(std::unique_ptr<process> started) : program{std::move(started)} {
  const auto is_serving = [this] {
    const std::string log = program->log();
    return log.find('\n', log.find("its token is ")) != std::string::npos;
  };
  if (!eventually([&] { return is_serving() || program->has_ended(); }) || !is_serving())
    throw std::runtime_error{"the console did not start: " + program->log()};
  port = std::stoi(after(program->log(), "the console is at http://127.0.0.1:"));
  const std::string place = after(program->log(), "its token is ");
  token = place.starts_with("in ") ? after(read_file(place.substr(3)), "") : job_token;
}

std::string served::url() const {
  return fmt::format("http://127.0.0.1:{}/", port);
}

reply served::fetch(const std::string& path) const {
  return exchange(port, "GET", path);
}

reply served::send(const std::string& path, const json& body) const {
  return exchange(port, body.is_null() ? "GET" : "POST", "/api/" + path,
                  {{"Authorization", "Bearer " + token}}, body.is_null() ? "" : body.dump());
}

json served::ask(const std::string& path, const json& body) const {
  const reply answer = send(path, body);
  if (answer.status != 200)
    throw std::runtime_error{
        fmt::format("{} gave {}: {}{}", path, answer.status, answer.body, program->log())};
  return json::parse(answer.body);
}

bool served::measures(const std::string& line) const {
  return eventually(
      [&] { return fetch("/metrics").body.find("\n" + line + "\n") != std::string::npos; });
}

} // namespace penstock::test
