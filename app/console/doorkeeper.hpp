#pragma once

#include "config/job.hpp"

#include <set>
#include <string_view>

namespace penstock {

/// Decides whose requests the console takes.
class doorkeeper {
public:
  /// Without a token in the settings, it takes the one in `token_file`, or makes that.
  /// Throws `failure`.
  doorkeeper(const http_config& settings, const std::filesystem::path& token_file);

  /// A page elsewhere can point a name of its own at this machine, but not an address.
  [[nodiscard]] bool knows_host(std::string_view host_header) const;

  /// Takes an empty one for a request that no page has made.
  [[nodiscard]] static bool is_own_origin(std::string_view origin_header,
                                          std::string_view host_header);

  [[nodiscard]] bool has_token(std::string_view authorization_header) const;

private:
  std::set<std::string> names_;
  std::string token_;
};

} // namespace penstock
