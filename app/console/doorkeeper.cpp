#include "app/console/doorkeeper.hpp"

#include "config/job_file.hpp"
#include "config/output_file.hpp"
#include "core/text.hpp"
#include "state/folders.hpp"
#include "state/node_identity.hpp"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <array>

namespace penstock {
namespace {

constexpr std::size_t token_bytes = 24;

std::string stored_token(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) {
    std::string bytes(token_bytes, '\0');
    if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), token_bytes) != 1)
      throw failure{{.what = "no token can be generated",
                     .effect = "nothing is served",
                     .fix = "set `http_token`"}};
    create_private_folder(file.parent_path());
    replace_file(file, to_hex(bytes) + "\n");
  }
  std::string token = read_small_file(file);
  token.resize(std::min(token.find_first_of("\r\n"), token.size()));
  if (token.size() < token_bytes)
    throw failure{{file.string(), "this is no token", "nothing is served",
                   "remove the file, and a new one is generated"}};
  return token;
}

} // namespace

doorkeeper::doorkeeper(const http_config& settings, const std::filesystem::path& token_file)
    : names_{"localhost", settings.host, ascii_lower(host_name())},
      token_{settings.token.empty() ? stored_token(token_file) : settings.token} {
  names_.insert(settings.names.begin(), settings.names.end());
}

bool doorkeeper::knows_host(std::string_view host_header) const {
  const bool is_bracketed = host_header.starts_with('[');
  const std::string name =
      ascii_lower(is_bracketed ? host_header.substr(1, host_header.find(']') - 1)
                               : host_header.substr(0, host_header.find(':')));
  std::array<unsigned char, sizeof(in6_addr)> address{};
  return names_.contains(name) ||
         inet_pton(is_bracketed ? AF_INET6 : AF_INET, name.c_str(), address.data()) == 1;
}

// A proxy in front may speak TLS.
bool doorkeeper::is_own_origin(std::string_view origin_header, std::string_view host_header) {
  const std::string host{host_header};
  return origin_header.empty() || equal_ignoring_case(origin_header, "http://" + host) ||
         equal_ignoring_case(origin_header, "https://" + host);
}

bool doorkeeper::has_token(std::string_view authorization_header) const {
  constexpr std::string_view scheme = "Bearer ";
  return authorization_header.size() == scheme.size() + token_.size() &&
         equal_ignoring_case(authorization_header.substr(0, scheme.size()), scheme) &&
         CRYPTO_memcmp(authorization_header.substr(scheme.size()).data(), token_.data(),
                       token_.size()) == 0;
}

} // namespace penstock
