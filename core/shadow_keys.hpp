#pragma once

#include "core/catalog.hpp"
#include "core/change.hpp"

#include <span>
#include <string>
#include <utility>
#include <vector>

/// Shadow keys say which rows a stretch of a partition changed, old keys and deleted ones too. That
/// is a fact about the stream, so it holds whoever owns the partition, and can be found out anew.
namespace penstock {

/// The messages of a partition from one place up to another.
struct stretch {
  position from;
  position to;
};

using changed_key = std::pair<const table*, row_key>;

/// Spells the shadow keys of one target. The spelling is stored.
class shadow_codec {
public:
  explicit shadow_codec(const catalog& tables);

  /// Differs if the same messages could give other keys, so that old records are not misread.
  [[nodiscard]] const std::string& routing() const { return routing_; }

  /// Leaves out the batches of other targets.
  [[nodiscard]] std::string encode(std::span<const batch> batches) const;
  [[nodiscard]] std::vector<changed_key> decode(std::string_view stored) const;

private:
  const catalog* tables_;
  std::string routing_;
};

} // namespace penstock
