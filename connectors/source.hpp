#pragma once

#include "core/diagnostic.hpp"
#include "core/partition.hpp"
#include "core/reading.hpp"

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace penstock {

/// The nodes that share a stream now.
struct roster {
  /// As `arrivals::member` names them.
  std::set<std::string> members;
  /// How long one that has died stays listed.
  std::chrono::milliseconds grace{};
};

/// Where messages come from. It is used by one thread at a time, and calls may block until their
/// timeout. Any call may throw `failure`.
class source {
public:
  virtual ~source() = default;

  /// Lists everything that would prevent reading. Changes nothing.
  [[nodiscard]] virtual std::vector<diagnostic> check() = 0;
  /// Every partition of the stream, whoever reads it. Needs no `join`.
  [[nodiscard]] virtual extent_map extents() = 0;

  /// Each partition from its first message of that time or later. The time counts from 1970.
  [[nodiscard]] virtual extent_map extents_since(std::chrono::milliseconds time) = 0;

  /// Warns where messages after these checkpoints will soon be removed.
  [[nodiscard]] virtual std::vector<diagnostic> check_retention(const checkpoint_map& /*stored*/) {
    return {};
  }

  /// Needs no `join`. Nothing if the stream has no way to tell.
  [[nodiscard]] virtual std::optional<roster> find_roster() { return roster{}; }

  /// Asks for a share of the partitions, which `poll` then reports. Without it nobody else hears of
  /// this reader, and `read` takes any partition. Called again, it ends every reading and
  /// has `poll` report the share anew.
  virtual void join() = 0;

  /// Ends the wait that `arrivals::recalled` began.
  virtual void hand_back() {}
  /// Whether nodes share the partitions. If not, a node that is fenced has been replaced.
  [[nodiscard]] virtual bool is_shared() const = 0;

  /// Each replaces any earlier reading of its partition.
  ///
  /// A reading that has an end finishes with a parcel marked `at_end`, whose `next` is at or past
  /// that end. One that cannot go on (its offset has expired, or its file is not the one that was
  /// read before) finishes with a parcel that has a `problem`. Either parcel may have no messages.
  virtual void read(std::vector<reading> readings) = 0;
  /// Does nothing if the partition is being read under another claim.
  virtual void stop_reading(const claim_ptr& owner) = 0;

  /// Returns as soon as it has something, with about a megabyte at most, or one larger message.
  /// Without credit it returns no parcels and buffers a bounded amount, but keeps its share.
  [[nodiscard]] virtual arrivals poll(bool has_credit, std::chrono::milliseconds patience) = 0;

  /// Publishes checkpoints for lag monitors, without waiting. Nothing resumes from them.
  virtual void mirror(const checkpoint_map& reached) = 0;
};

} // namespace penstock
