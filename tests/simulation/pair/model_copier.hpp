#pragma once

#include "core/loading.hpp"
#include "tests/simulation/pair/process.hpp"

namespace penstock::simulation {

/// What outlives a copier.
struct copy_journal {
  /// The side that is read.
  model_side* from = nullptr;
  bool replaces = false;
  std::size_t chunk_rows = 1;
  /// Between reading one and writing it.
  milliseconds longest_chunk{};
  /// Among the ids of the source, and then among those of the target.
  std::size_t reached = 0;
  bool is_finished = false;
};

/// `penstock copy`, as `migration/copier.cpp` drives the core.
class model_copier {
public:
  model_copier(model_pair& pair, copy_journal& journal)
      : pair_{&pair}, journal_{&journal}, from_{journal.from}, self_{pair, [this] { run(); }} {}

  [[nodiscard]] process& self() { return self_; }

private:
  void run();
  void claim_all();
  void load(std::span<const row_key> keys);
  void sweep(std::span<const row_key> keys);
  void reload(const origin::rows& rows);
  void settle_held_rows();
  [[nodiscard]] transaction& store() { return self_.link_to(*from_->other); }

  model_pair* pair_;
  copy_journal* journal_;
  model_side* from_;
  load_terms terms_{.label = "copy"};
  bool is_careful_ = false;
  process self_;
};

} // namespace penstock::simulation
