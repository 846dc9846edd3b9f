#pragma once

#include "core/row.hpp"
#include "core/schema.hpp"

#include <compare>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace penstock {

/// The values of a key's columns, compared by bytes. Natural numbers sort as numbers.
/// The encoding is stored, in shadow keys and in the ids of held rows.
class row_key {
public:
  row_key() = default;
  /// Every part must be present.
  explicit row_key(std::span<const value> parts);
  row_key(const unique_key& index, const row& image);

  /// Views into this key.
  [[nodiscard]] std::vector<value> parts() const { return parts_of(bytes_); }
  /// Views into what `bytes` once returned.
  [[nodiscard]] static std::vector<value> parts_of(std::string_view bytes);
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  auto operator<=>(const row_key&) const = default;

private:
  void append(value part);

  std::string bytes_;
};

/// An image in which all else is unknown.
[[nodiscard]] row key_image(const table& of, const row_key& key);

} // namespace penstock

template <>
struct std::hash<penstock::row_key> {
  std::size_t operator()(const penstock::row_key& key) const {
    return std::hash<std::string>{}(key.bytes());
  }
};
