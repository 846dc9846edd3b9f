#pragma once

#include "core/partition.hpp"

#include <cstdint>
#include <optional>
#include <string_view>

namespace penstock::kafka {

/// The last message before a position. Finding it unchanged shows that the topic is the one that
/// was read before: librdkafka 2.0 knows no topic ids. It is stored as a position's fingerprint.
struct landmark {
  std::int64_t offset = 0;
  std::uint32_t digest = 0;

  [[nodiscard]] static landmark of(std::int64_t offset, std::int64_t timestamp,
                                   std::string_view payload);
  /// Nothing if the position was not reached by reading.
  [[nodiscard]] static std::optional<landmark> before(position place);
  [[nodiscard]] std::int64_t fingerprint() const;

  auto operator<=>(const landmark&) const = default;
};

} // namespace penstock::kafka
