#pragma once

#include "core/change.hpp"
#include "core/diagnostic.hpp"
#include "core/event.hpp"
#include "core/gatekeeper.hpp"
#include "core/parcel.hpp"
#include "core/receipt.hpp"
#include "core/router.hpp"
#include "core/shadow_keys.hpp"

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace penstock {

/// The place that a partition cannot get past.
struct halt {
  position at;
  diagnostic problem;
  bool stops_job = false;
  /// Altering the target would cure it.
  bool awaits_target = false;
  /// As `unfit_target` has them.
  std::vector<std::string> statements;
  target_id unfit = 0;
};

/// What became of a parcel, for the ledger.
struct manifest {
  claim_ptr owner;
  parcel_id parcel = 0;
  /// How many go to each target.
  std::vector<std::int64_t> changes;
  /// The cost of its changes, less its own.
  std::int64_t added_bytes = 0;
  tally counts;
  std::optional<halt> halted;
  std::vector<std::string> notices;
  /// After its messages.
  gate passage;
};

struct skipped_message {
  std::string address;
  std::string payload;
};

struct message_terms {
  /// The addresses of messages to pass over, should they turn out to be bad.
  std::set<std::string> skips;
  std::size_t max_bytes = default_message_limit;
  /// As for a `router`.
  std::string source;
  /// That of the source, if the job syncs both ways.
  std::optional<sync_role> sync;
};

/// Decodes and routes one partition's parcels. A message counts whole or not at all, and nothing
/// after a bad one counts under the same claim.
class unpacker {
public:
  struct contents {
    manifest summary;
    std::vector<batch> batches;
    /// To be kept somewhere before `summary` is reported.
    std::vector<skipped_message> skipped;
    /// For each target: the stretch of which `batches` has every change, if there is one.
    std::vector<std::optional<stretch>> covered;
  };

  /// Takes a catalog for each target.
  unpacker(const std::vector<const catalog*>& tables, std::unique_ptr<decoder> format,
           message_terms terms);

  [[nodiscard]] contents unpack(const parcel& given);

  void watch_filters(const filter_watcher& watch) {
    for (router& each : routers_)
      each.watch_filters(watch);
  }

private:
  void note_coverage(const parcel& given, contents& result);
  void unpack_messages(const parcel& given, contents& result);
  /// Fills `routed_` and `filtered_`.
  [[nodiscard]] std::optional<halt> route_message(const parcel& given,
                                                  const parcel::message& entry);
  void route_event(const event& given, router& to);
  void route_owned(const event& given, router& to, gatekeeper& keeper);
  void add_routed(const parcel& given, std::int64_t offset, contents& result);

  std::vector<router> routers_;
  std::unique_ptr<decoder> format_;
  message_terms terms_;
  claim_ptr halted_under_;
  std::optional<gatekeeper> keeper_;
  claim_ptr kept_under_;
  /// Where the last parcel ended.
  std::pair<claim_ptr, position> reached_;
  std::vector<router::routed> routed_;
  std::int64_t filtered_ = 0;
  std::vector<std::string> notices_;
  std::map<const table*, std::vector<change>> by_table_;
};

} // namespace penstock
