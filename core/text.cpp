#include "core/text.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <simdjson.h>
#include <utf8.h>

namespace penstock {
namespace {

// Debian 12 builds Abseil with a string_view of its own.
absl::string_view abseil(std::string_view text) {
  return {text.data(), text.size()};
}

} // namespace

std::string ascii_lower(std::string_view text) {
  return absl::AsciiStrToLower(abseil(text));
}

std::string ascii_upper(std::string_view text) {
  return absl::AsciiStrToUpper(abseil(text));
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return absl::EqualsIgnoreCase(abseil(left), abseil(right));
}

std::string_view without_trailing(char padding, std::string_view text) {
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

bool is_utf8(std::string_view text) {
  return simdjson::validate_utf8(text);
}

std::string_view utf8_prefix(std::string_view text, std::size_t count) {
  const auto* end = text.begin();
  for (; count > 0 && end != text.end(); --count)
    utf8::next(end, text.end());
  return {text.begin(), end};
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char& letter : text) {
    if (absl::ascii_iscntrl(static_cast<unsigned char>(letter)))
      shown += "\\x" + to_hex({&letter, 1});
    else
      shown += letter;
  }
  return shown;
}

std::string to_hex(std::string_view bytes) {
  return absl::BytesToHexString(abseil(bytes));
}

std::string to_base64(std::string_view bytes) {
  return absl::Base64Escape(abseil(bytes));
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes;
  if (!absl::Base64Unescape(abseil(text), &bytes))
    return std::nullopt;
  return bytes;
}

} // namespace penstock
