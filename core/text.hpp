#pragma once

#include <charconv>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace penstock {

[[nodiscard]] std::string ascii_lower(std::string_view text);
[[nodiscard]] std::string ascii_upper(std::string_view text);
[[nodiscard]] bool equal_ignoring_case(std::string_view left, std::string_view right);
[[nodiscard]] std::string_view without_trailing(char padding, std::string_view text);

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

[[nodiscard]] bool is_utf8(std::string_view text);
/// The first `count` characters of valid UTF-8, or all of it.
[[nodiscard]] std::string_view utf8_prefix(std::string_view text, std::size_t count);

/// With control characters made visible, so that text from a message cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);

[[nodiscard]] std::string to_hex(std::string_view bytes);
[[nodiscard]] std::string to_base64(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

/// Nothing unless the whole text is a number that the type holds.
template <class Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end())
    return std::nullopt;
  return number;
}

struct text_hash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::hash<std::string_view>{}(text);
  }
};

/// Can be searched with a view, without building a string.
template <class Mapped>
using text_map = std::unordered_map<std::string, Mapped, text_hash, std::equal_to<>>;

} // namespace penstock
