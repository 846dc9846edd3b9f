#pragma once

#include "core/schema.hpp"

#include <array>

namespace penstock {

/// What Penstock keeps in a target, beside the data, so that both are restored or fail over
/// together. The columns and their order are a stored format.
struct own_tables {
  static constexpr int format_version = 3;
  /// Each format has only added tables. This one added `nodes` and `jobs`.
  static constexpr int first_with_nodes = 2;
  /// This one added `differences` and `verified`.
  static constexpr int first_with_findings = 3;

  /// The tables of two-way sync have a version of their own, since no other job needs them.
  static constexpr int sync_version = 1;

  /// Takes the database that has them, which is empty if the engine has none.
  explicit own_tables(const std::string& home);

  /// In the order to create them: once `meta` has the version, the others exist.
  [[nodiscard]] std::array<const table*, 8> all() const {
    return {&owners, &checkpoints, &held, &nodes, &jobs, &differences, &verified, &meta};
  }

  [[nodiscard]] std::array<const table*, 4> for_sync() const {
    return {&markers, &gates, &bucket_owners, &cutovers};
  }

  /// (job, stream, topic, number), token
  table owners;
  /// (job, stream, topic, number), next_offset, fingerprint, stopped.
  /// Apart from `owners`, or every checkpoint would wait for every lane.
  table checkpoints;
  /// (job, table_schema, table_name, id), reason, record
  table held;
  /// (job, node), seen_at, record
  table nodes;
  /// (job), record
  table jobs;
  /// (job, table_schema, table_name, id), kind, stamp, record
  table differences;
  /// (job, stream, topic, number), next_offset, fingerprint, gap, basis
  table verified;
  /// (name), value
  table meta;

  /// (job, side, slot), epoch, nonce, record. The job is the forward one.
  table markers;
  /// (job, stream, topic, number), since, coloured, strays, record. It goes with `checkpoints`.
  table gates;
  /// `ownership`: (job, unit, bucket), owner. Applications read it.
  table bucket_owners;
  /// (job, sequence), step, written_at, record
  table cutovers;
};

} // namespace penstock
