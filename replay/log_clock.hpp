#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace penstock {

/// Reads the times of logs and exports, as microseconds since 1970.
class log_clock {
public:
  /// `zone` is for times that carry none, as `find_time_zone` gives it.
  explicit log_clock(std::string zone = "UTC") : zone_{std::move(zone)} {}

  /// `2026-04-02T09:00:00.5Z`, with an offset or no zone, or a space for the T; or `260402
  /// 9:00:00`.
  [[nodiscard]] std::optional<std::int64_t> read(std::string_view text);
  /// Seconds with or without a fraction, milliseconds or microseconds.
  [[nodiscard]] static std::optional<std::int64_t> read_epoch(std::string_view text);
  [[nodiscard]] static std::optional<std::int64_t> read_seconds(std::string_view text);

  /// In UTC. It is valid until the next call.
  [[nodiscard]] std::string_view spell(std::int64_t time_us);

private:
  [[nodiscard]] std::optional<std::int64_t> read_second(std::string text) const;

  std::string zone_;
  /// Many statements share a second, so the last one is kept.
  std::string read_text_;
  std::optional<std::int64_t> read_second_;
  std::string spelled_;
  std::optional<std::int64_t> spelled_second_;
};

} // namespace penstock
