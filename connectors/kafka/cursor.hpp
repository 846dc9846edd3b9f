#pragma once

#include "connectors/kafka/landmark.hpp"
#include "connectors/source.hpp"

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>

namespace penstock::kafka {

/// Turns what the broker sends of one partition into parcels. Offsets have gaps: transaction
/// markers, aborted messages and compaction all leave them.
class cursor {
public:
  /// If the topic may be compacted, a landmark that is missing means nothing.
  explicit cursor(const reading& wanted, bool may_be_compacted = true);

  [[nodiscard]] const claim_ptr& owner() const { return filling_.owner; }
  /// Nothing until the broker has shown where the earliest message is.
  [[nodiscard]] std::optional<std::int64_t> next() const { return next_; }
  /// Before `next()`, while a landmark has yet to be seen.
  [[nodiscard]] std::optional<std::int64_t> fetch_from() const;
  /// From then on it ignores what it is told.
  [[nodiscard]] bool is_finished() const { return filling_.at_end || filling_.problem; }
  /// The broker's messages end before a landmark. If that lasts, the topic is another.
  [[nodiscard]] bool is_short() const { return is_short_; }
  [[nodiscard]] bool has_news() const { return has_news_; }

  /// A repeat is dropped. An empty payload, such as a tombstone's, only takes its offset.
  void accept(std::int64_t offset, std::string_view payload, std::int64_t timestamp = 0);
  /// There are no more messages before this offset.
  void skip_to(std::int64_t offset);
  /// The broker's messages end here.
  void reach_end(std::int64_t offset);
  /// The topic may have been made anew since the last message. Returns whether to fetch again.
  bool doubt();
  /// The broker does not have this offset. Unless that finishes the reading, fetch again.
  void note_missing(std::int64_t offset);
  /// The topic is another than the one that was read before.
  void refuse_stranger();
  /// The messages from about this offset cannot be unpacked.
  void refuse_damaged(std::int64_t offset, std::string_view cause);

  /// Requires news.
  [[nodiscard]] parcel take();

private:
  void refuse(std::string what, std::string fix);
  void refuse_gap(std::string what);
  /// Those before this offset have not been seen, and will not be.
  void pass_landmarks(std::int64_t offset);

  std::optional<std::int64_t> next_;
  std::int64_t fingerprint_ = 0;
  std::set<landmark> landmarks_;
  bool may_be_compacted_;
  std::optional<std::int64_t> end_;
  std::size_t max_message_bytes_;
  parcel filling_;
  bool has_news_ = false;
  bool is_short_ = false;
};

} // namespace penstock::kafka
