#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Which keys each section of a job file has.
namespace penstock {

enum class section_kind : std::uint8_t {
  top,
  stream,
  source,
  target,
  rule,
  pipeline,
  filter,
  verify,
  copy,
  sync,
  cutover,
  replay
};

/// Such as "in [stream]".
[[nodiscard]] std::string_view place_of(section_kind kind);
[[nodiscard]] bool has_key(section_kind kind, std::string_view key);

/// What to do about a key that the section does not have.
[[nodiscard]] std::string advice_for_stray_key(section_kind kind, std::string_view key);

} // namespace penstock
