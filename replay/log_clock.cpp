#include "replay/log_clock.hpp"

#include "core/text.hpp"
#include "replay/letters.hpp"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <fmt/compile.h>

namespace penstock {
namespace {

constexpr std::int64_t million = 1'000'000;
/// The end of the year 9999.
constexpr std::int64_t last_second = 253'402'300'799;

std::int64_t microseconds_of(std::string_view fraction) {
  std::int64_t total = 0;
  for (std::size_t place = 0; place < 6; ++place)
    total = (total * 10) + (place < fraction.size() ? fraction[place] - '0' : 0);
  return total;
}

} // namespace

std::optional<std::int64_t> log_clock::read(std::string_view text) {
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::size_t end = digits.past(text, point + 1);
  const std::string_view whole = text.substr(0, point);
  const std::string_view zone = text.substr(end);
  if (read_text_.size() != whole.size() + zone.size() || !read_text_.starts_with(whole) ||
      !read_text_.ends_with(zone))
    read_second_ = read_second(read_text_.assign(whole).append(zone));
  if (!read_second_)
    return std::nullopt;
  return (*read_second_ * million) +
         (end > point ? microseconds_of(text.substr(point + 1, end - point - 1)) : 0);
}

std::optional<std::int64_t> log_clock::read_second(std::string text) const {
  absl::RemoveExtraAsciiWhitespace(&text);
  if (digits.past(text) == 6 && text[6] == ' ')
    text = fmt::format("20{}-{}-{}", text.substr(0, 2), text.substr(2, 2), text.substr(4));
  if (digits.past(text) != 4 || text.size() < 18)
    return std::nullopt;
  text[10] = text[10] == ' ' ? 'T' : text[10];
  absl::TimeZone zone;
  absl::LoadTimeZone(zone_, &zone);
  for (const char* layout : {"%Y-%m-%dT%H:%M:%S%Ez", "%Y-%m-%dT%H:%M:%S"})
    if (absl::Time time; absl::ParseTime(layout, text, zone, &time, nullptr))
      if (const std::int64_t second = absl::ToUnixSeconds(time);
          second >= 0 && second <= last_second)
        return second;
  return std::nullopt;
}

std::optional<std::int64_t> log_clock::read_seconds(std::string_view text) {
  const std::size_t point = std::min(text.find('.'), text.size());
  const auto seconds = parse_number<std::uint32_t>(text.substr(0, point));
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  if (!seconds || digits.past(fraction) != fraction.size())
    return std::nullopt;
  return (*seconds * million) + microseconds_of(fraction);
}

std::optional<std::int64_t> log_clock::read_epoch(std::string_view text) {
  // From 2001 to 2286, the number of digits tells the unit.
  const std::size_t length = digits.past(text);
  if (length == 10)
    return read_seconds(text);
  if (length != text.size() || (length != 13 && length != 16))
    return std::nullopt;
  return parse_number<std::int64_t>(text).value() * (length == 13 ? 1000 : 1);
}

std::string_view log_clock::spell(std::int64_t time_us) {
  if (const std::int64_t second = time_us / million; second != spelled_second_) {
    spelled_second_ = second;
    spelled_ = absl::FormatTime("%Y-%m-%dT%H:%M:%S.000000Z", absl::FromUnixSeconds(second),
                                absl::UTCTimeZone());
  }
  fmt::format_to(&spelled_[spelled_.size() - 7], FMT_COMPILE("{:06}"), time_us % million);
  return spelled_;
}

} // namespace penstock
