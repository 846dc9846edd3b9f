#include "connectors/kafka/landmark.hpp"

#include <xxhash.h>

namespace penstock::kafka {
namespace {

// A fingerprint has the low 31 bits of the offset, and then the digest. The position has the rest.
constexpr std::uint64_t offset_mask = (std::uint64_t{1} << 31U) - 1;
constexpr unsigned digest_bits = 32;

} // namespace

landmark landmark::of(std::int64_t offset, std::int64_t timestamp, std::string_view payload) {
  const auto hash =
      XXH3_64bits_withSeed(payload.data(), payload.size(), static_cast<std::uint64_t>(timestamp));
  return {offset, static_cast<std::uint32_t>(hash) | 1U}; // Zero stands for none.
}

std::optional<landmark> landmark::before(position place) {
  if (place.fingerprint == 0)
    return std::nullopt;
  const auto bits = static_cast<std::uint64_t>(place.fingerprint);
  const std::int64_t last = place.offset - 1;
  const std::uint64_t distance =
      (static_cast<std::uint64_t>(last) - (bits >> digest_bits)) & offset_mask;
  const std::int64_t offset = last - static_cast<std::int64_t>(distance);
  if (offset < 0) // Someone has edited the checkpoint.
    return std::nullopt;
  return landmark{offset, static_cast<std::uint32_t>(bits)};
}

std::int64_t landmark::fingerprint() const {
  return static_cast<std::int64_t>(
      ((static_cast<std::uint64_t>(offset) & offset_mask) << digest_bits) | digest);
}

} // namespace penstock::kafka
