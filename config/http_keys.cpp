#include "config/http_keys.hpp"

#include "config/setting.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace penstock {
namespace {

constexpr std::size_t shortest_token = 16;

std::string read_token(const setting& given) {
  std::string token = given.text();
  if (token.size() < shortest_token ||
      !std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; }))
    given.refuse(
        "is too short, or has a character that a header cannot carry",
        fmt::format(
            "use {} or more ASCII characters and no space; or remove it, and one is generated",
            shortest_token));
  return token;
}

} // namespace

http_config parse_http_address(std::string_view text) {
  const auto colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  if (is_bracketed)
    host = host.substr(1, host.size() - 2);
  const auto port = parse_number<std::uint16_t>(text.substr(colon + 1));
  if (colon == std::string_view::npos || !port || host.empty() ||
      host.find_first_of(is_bracketed ? "/ @" : "/ @:") != std::string_view::npos)
    throw failure{{.what = "is not HOST:PORT",
                   .fix = "write 127.0.0.1:8080 for this machine alone, or 0.0.0.0:8080 for all"}};
  return {.host = ascii_lower(host), .port = *port};
}

std::optional<http_config> read_http(const section& top) {
  http_config found;
  top.read("http", [&](const setting& given) {
    const std::string text = given.text();
    try {
      found = parse_http_address(text);
    } catch (const failure& bad) {
      given.refuse(bad.problem().what, bad.problem().fix);
    }
    found.location = given.location();
  });
  top.read("http_token", [&](const setting& given) { found.token = read_token(given); });
  top.read("http_names", [&](const setting& list) {
    list.read_items([&](const setting& item) { found.names.push_back(ascii_lower(item.text())); });
  });
  // The other two also go with --http.
  return top.has("http") || top.has("http_token") || top.has("http_names") ? std::optional{found}
                                                                           : std::nullopt;
}

} // namespace penstock
