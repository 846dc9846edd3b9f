#pragma once

#include "core/partition.hpp"
#include "core/unpacker.hpp"
#include "state/shadow_log.hpp"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace penstock {

/// What one running node keeps on its own disk, in RocksDB. Losing it loses no row: a SQL target
/// resumes from its own checkpoints. It is used by one thread at a time. Any call may throw
/// `failure`.
class node_state {
public:
  /// Opens, or creates, the first store under `state_dir` that no other process has open.
  explicit node_state(const std::filesystem::path& state_dir);
  ~node_state();

  [[nodiscard]] std::string node_id() const;
  /// Why the store had to be made anew. Empty if it had not.
  [[nodiscard]] const std::string& damage() const;

  [[nodiscard]] shadow_log& shadow();

  void save_offsets(const checkpoint_map& reached);
  [[nodiscard]] checkpoint_map offsets() const;

  /// Writes the message to a file of its own, durably, and returns that file.
  /// Unlike the rest, any thread may call this at any time.
  std::filesystem::path keep(const skipped_message& skipped);

private:
  struct store;
  std::unique_ptr<store> store_;
};

} // namespace penstock
