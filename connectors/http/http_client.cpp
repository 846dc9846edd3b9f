#include "connectors/http/http_client.hpp"

#include "core/diagnostic.hpp"
#include "core/text.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

namespace penstock {
namespace {

constexpr long connecting_seconds = 5;
constexpr long answering_seconds = 60;
constexpr long upload_buffer_bytes = 512L << 10;

std::size_t collect(char* bytes, std::size_t size, std::size_t count, void* body) {
  static_cast<std::string*>(body)->append(bytes, size * count);
  return size * count;
}

using header_list = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

header_list list_of(std::initializer_list<std::string> headers) {
  curl_slist* list = nullptr;
  for (const std::string& header : headers)
    if (!header.empty())
      list = curl_slist_append(list, header.c_str());
  return {list, curl_slist_free_all};
}

} // namespace

http_client::http_client(endpoint address, std::uint16_t usual_port, std::string authorization)
    : address_{std::move(address)}, authorization_{std::move(authorization)},
      handle_{curl_easy_init()} {
  address_.port = address_.port.value_or(usual_port);
  const bool needs_brackets = address_.host.find(':') != std::string::npos;
  base_ = fmt::format("{}://{}:{}", address_.tls ? "https" : "http",
                      needs_brackets ? "[" + address_.host + "]" : address_.host, *address_.port);
  curl_easy_setopt(handle_, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle_, CURLOPT_PROXY, "");
  curl_easy_setopt(handle_, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(handle_, CURLOPT_CONNECTTIMEOUT, connecting_seconds);
  curl_easy_setopt(handle_, CURLOPT_TIMEOUT, answering_seconds);
  curl_easy_setopt(handle_, CURLOPT_UPLOAD_BUFFERSIZE, upload_buffer_bytes);
  curl_easy_setopt(handle_, CURLOPT_WRITEFUNCTION, collect);
  if (!address_.ca_file.empty()) {
    curl_easy_setopt(handle_, CURLOPT_CAINFO, address_.ca_file.c_str());
    curl_easy_setopt(handle_, CURLOPT_CAPATH, nullptr);
  }
  if (!address_.user.empty()) {
    curl_easy_setopt(handle_, CURLOPT_USERNAME, address_.user.c_str());
    curl_easy_setopt(handle_, CURLOPT_PASSWORD, address_.password.c_str());
  }
}

http_client::~http_client() {
  curl_easy_cleanup(handle_);
}

http_reply http_client::send(const char* method, const std::string& path, std::string_view body,
                             std::string_view content_type) {
  const header_list headers =
      list_of({"Accept: application/json", "Expect:", fmt::format("Content-Type: {}", content_type),
               authorization_.empty() ? "" : "Authorization: " + authorization_});
  http_reply reply;
  curl_easy_setopt(handle_, CURLOPT_URL, (base_ + path).c_str());
  curl_easy_setopt(handle_, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle_, CURLOPT_WRITEDATA, &reply.body);
  curl_easy_setopt(handle_, CURLOPT_CUSTOMREQUEST, method);
  // A POST has a Content-Length even without a body, since proxies may insist on one.
  if (body.empty() && std::string_view{method} != "POST") {
    curl_easy_setopt(handle_, CURLOPT_HTTPGET, 1L);
  } else {
    curl_easy_setopt(handle_, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it has been given the size.
    curl_easy_setopt(handle_, CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());
  }
  if (const CURLcode code = curl_easy_perform(handle_); code != CURLE_OK)
    throw outage{outage::kind::disconnected,
                 fmt::format("{}: {}", base_, curl_easy_strerror(code))};
  curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &reply.status);

  if (reply.status == 401 || reply.status == 403)
    throw failure{{address_.location,
                   fmt::format("the server refuses {} {} with status {}", method,
                               path.substr(0, path.find_first_of("/?", 1)), reply.status),
                   "the job stops; no row is lost",
                   "correct the login, or give it the rights that docs/stores.md lists"}};
  if (reply.status == 408 || reply.status == 429 || reply.status >= 500)
    throw outage{outage::kind::busy,
                 fmt::format("{} answers with status {} for {}", base_, reply.status,
                             path.substr(0, path.find_first_of("/?", 1)))};
  return reply;
}

void http_client::refuse(std::string_view what) const {
  throw failure{{address_.location, fmt::format("the server {}", printable(what)),
                 "the job stops; no row is lost",
                 "check that `url` names the right kind of server, and see its log"}};
}

std::string url_escaped(std::string_view text) {
  const std::unique_ptr<char, decltype(&curl_free)> escaped{
      curl_easy_escape(nullptr, std::string{text}.c_str(), static_cast<int>(text.size())),
      curl_free};
  return escaped.get();
}

} // namespace penstock
