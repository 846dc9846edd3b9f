#include "connectors/webhook.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <memory>

namespace penstock {
namespace {

constexpr long patience_seconds = 5;

std::size_t discard(char*, std::size_t size, std::size_t count, void*) {
  return size * count;
}

} // namespace

std::optional<std::string> post_json(const std::string& url, const std::string& body) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> request{curl_easy_init(),
                                                                    curl_easy_cleanup};
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all};
  curl_easy_setopt(request.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(request.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(request.get(), CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(request.get(), CURLOPT_WRITEFUNCTION, discard);
  curl_easy_setopt(request.get(), CURLOPT_TIMEOUT, patience_seconds);
  curl_easy_setopt(request.get(), CURLOPT_NOSIGNAL, 1L);
  if (const CURLcode code = curl_easy_perform(request.get()); code != CURLE_OK)
    return curl_easy_strerror(code);
  long status = 0;
  curl_easy_getinfo(request.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 != 2)
    return fmt::format("it answered with status {}", status);
  return std::nullopt;
}

} // namespace penstock
