#pragma once

#include "core/ownership.hpp"
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace penstock {

/// An ordered run of messages: a partition of a topic, or a file.
struct partition_id {
  static constexpr std::int32_t whole_file = -1;

  std::string topic;
  std::int32_t number = whole_file;

  auto operator<=>(const partition_id&) const = default;
};

/// `shop:3`, or the file's name.
[[nodiscard]] std::string to_string(const partition_id& partition);
/// That of a change which no message has brought.
constexpr std::int64_t no_offset = -1;

/// `shop:3@1042`, as `run --skip` takes it.
[[nodiscard]] std::string message_address(const partition_id& partition, std::int64_t offset);
/// The same place in words, for an error.
[[nodiscard]] std::string message_location(const partition_id& partition, std::int64_t offset);

/// Where reading resumes.
struct position {
  std::int64_t offset = 0;
  /// Lets a source see that what came before is no longer what was read. Zero if it has none.
  std::int64_t fingerprint = 0;

  bool operator==(const position&) const = default;
};

/// The checkpoint of a partition that was added to its topic, and is to be read from its start
/// again. Like one that has none, it waits at the `newcomer_gate`.
constexpr position newcomer_start{.offset = 0, .fingerprint = -1};

/// A node's right to write a partition's changes, for as long as the target shows this token.
struct claim {
  partition_id partition;
  std::int64_t token = 0;
};
using claim_ptr = std::shared_ptr<const claim>;

/// Everything before `resume_at` is in the target or held.
struct checkpoint {
  position resume_at;
  /// Why the partition cannot go on; empty if it can.
  std::string stopped;
  /// At `resume_at`, in a job that syncs both ways.
  gate passage;

  bool operator==(const checkpoint&) const = default;
};
using checkpoint_map = std::map<partition_id, checkpoint>;

/// How far a partition has come under a claim. Nothing yet, on a first start.
struct claimed_progress {
  claim_ptr owner;
  std::optional<checkpoint> reached;
  /// In an order to save: the offset that the target had when it last answered.
  std::int64_t known_offset = 0;

  bool operator==(const claimed_progress&) const = default;
};

/// The offsets that a partition has now.
struct extent {
  std::int64_t first = 0;
  std::int64_t end = 0;
};
using extent_map = std::map<partition_id, extent>;

/// Whether the checkpoints have reached all of these ends.
[[nodiscard]] bool has_passed(const checkpoint_map& stored, const extent_map& ends);

/// A target's place among those of its job.
using target_id = std::size_t;

/// How far all of the targets have come. A partition that is stopped on one is stopped.
[[nodiscard]] checkpoint_map lowest_of(std::span<const checkpoint_map> by_target);

} // namespace penstock
