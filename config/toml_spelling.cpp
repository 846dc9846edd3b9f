#include "config/toml_spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace penstock {

std::string toml_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < ' ' || letter == '\x7F')
      quoted += fmt::format("\\u{:04x}", static_cast<int>(letter));
    else
      quoted.append(letter == '"' || letter == '\\' ? 1 : 0, '\\').append(1, letter);
  }
  return quoted + '"';
}

std::string toml_key(std::string_view key) {
  const bool is_bare = !key.empty() && std::ranges::all_of(key, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  });
  return is_bare ? std::string{key} : toml_text(key);
}

} // namespace penstock
