#include "core/widening.hpp"

#include <algorithm>
#include <cmath>

namespace penstock {
namespace {

bool has_room(const column& wide, std::size_t width) {
  return wide.width == 0 || (width > 0 && wide.width >= width);
}

bool has_scale(const column& wide, const column& narrow) {
  return !wide.scale || (narrow.scale && *wide.scale >= *narrow.scale);
}

bool holds_integers(const column& wide, const column& narrow) {
  // No counter gets as far as the half of 64 bits that an engine without UNSIGNED lacks.
  if (wide.is_widest || (wide.is_strict && wide.auto_increment && wide.width == 64))
    return true;
  if (wide.is_unsigned == narrow.is_unsigned)
    return wide.width >= narrow.width;
  return narrow.is_unsigned && wide.width > narrow.width;
}

bool has_whole_digits(const column& wide, std::size_t digits) {
  return has_room(wide, digits + wide.scale.value_or(0));
}

/// In characters. Zero where there is no limit.
std::size_t longest_spelling(const column& of) {
  constexpr std::size_t longest_number = 67;
  constexpr std::size_t longest_time = 17;
  if (of.type == column_type::json)
    return 0xFFFF'FFFF;
  if (of.type == column_type::time)
    return longest_time;
  std::size_t length = 0;
  for (const std::string& label : of.labels)
    length =
        of.type == column_type::set ? length + label.size() + 1 : std::max(length, label.size());
  return of.labels.empty() ? longest_number : length;
}

bool holds_other_type(const column& wide, const column& narrow) {
  using enum column_type;
  switch (wide.type) {
  case text:
    return !narrow.holds_bytes() && has_room(wide, longest_spelling(narrow));
  case integer:
    return (narrow.type == bit && holds_integers(wide, narrow)) ||
           (narrow.type == year && wide.width >= 16);
  case decimal:
    return narrow.type <= year &&
           has_whole_digits(wide, static_cast<std::size_t>(std::ceil(
                                      static_cast<double>(narrow.type == year ? 16 : narrow.width) *
                                      std::log10(2))));
  case binary:
    return narrow.type == geometry && (wide.width == 0 || wide.is_lob);
  case datetime:
    return narrow.type == date || (narrow.type == timestamp && has_scale(wide, narrow));
  default:
    return false;
  }
}

} // namespace

bool holds_charset(const column& wide, std::string_view charset) {
  return charset.empty() || wide.charset.empty() || wide.charset == "utf8mb4" ||
         wide.charset == charset;
}

bool reads_alike(const column& target, const column& source, type_reliance reliance) {
  using enum column_type;
  const bool by_scale = reliance == type_reliance::scales;
  const bool is_same = reliance == type_reliance::none || target.type == source.type;
  switch (source.type) {
  case integer:
    return !by_scale || !source.is_unsigned || source.width < 64 || target.is_unsigned ||
           target.is_strict;
  case decimal:
    return !by_scale || (is_same && target.scale == source.scale);
  case datetime: // Milliseconds up to precision 3, and then microseconds.
    return !by_scale || (is_same && (target.scale > 3U) == (source.scale > 3U));
  case date:
  case time:
    return !by_scale || is_same;
  case bit:
  case set:
  case timestamp:
    return is_same;
  default:
    return true;
  }
}

bool holds_all(const column& wide, const column& narrow) {
  using enum column_type;
  if ((narrow.nullable && !wide.nullable) || !holds_charset(wide, narrow.charset))
    return false;
  if (wide.type != narrow.type)
    return holds_other_type(wide, narrow);
  switch (wide.type) {
  case integer:
    return holds_integers(wide, narrow);
  case decimal:
    return has_scale(wide, narrow) &&
           has_whole_digits(wide, narrow.width - std::min(narrow.width, narrow.scale.value_or(0)));
  case text:
    return has_room(wide, narrow.width) && (narrow.padded || !wide.padded);
  case binary:
    return wide.padded ? narrow.padded && wide.width == narrow.width : has_room(wide, narrow.width);
  case enumeration:
  case set: // In the same order, since some producers send positions.
    return std::ranges::mismatch(narrow.labels, wide.labels).in1 == narrow.labels.end();
  case bit:
  case real:
    return has_room(wide, narrow.width) && has_scale(wide, narrow);
  default:
    return has_scale(wide, narrow);
  }
}

} // namespace penstock
