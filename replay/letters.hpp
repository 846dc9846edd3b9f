#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace penstock {

/// A set of bytes. `find_first_not_of` would make a call for each byte of the text.
class letters {
public:
  constexpr explicit letters(std::string_view members) {
    for (const char each : members)
      has_[static_cast<unsigned char>(each)] = true;
  }

  [[nodiscard]] constexpr bool has(char letter) const {
    return has_[static_cast<unsigned char>(letter)];
  }
  /// False past the end.
  [[nodiscard]] constexpr bool is_at(std::string_view text, std::size_t place) const {
    return place < text.size() && has(text[place]);
  }
  /// The first place from there on that has none of them. At most the size.
  [[nodiscard]] constexpr std::size_t past(std::string_view text, std::size_t from = 0) const {
    while (is_at(text, from))
      ++from;
    return std::min(from, text.size());
  }
  [[nodiscard]] constexpr bool occur_in(std::string_view text) const {
    bool is_found = false;
#pragma GCC unroll 4
    for (const char each : text) // Most texts have none, so a branch to stop early only costs.
      is_found |= has(each);
    return is_found;
  }

private:
  std::array<bool, 256> has_{};
};

inline constexpr letters digits{"0123456789"};

} // namespace penstock
