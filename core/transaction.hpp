#pragma once

#include "core/bucketing.hpp"
#include "core/held_row.hpp"
#include "core/job_store.hpp"
#include "core/partition.hpp"
#include "core/row.hpp"
#include "core/row_key.hpp"
#include "core/schema.hpp"

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace penstock {

/// The target would not make a write. The transaction goes on.
struct refusal {
  /// A conflict or a rejection.
  hold_reason reason = hold_reason::rejected;
  std::string detail;
};

/// A stored row has a probed image's value of a unique key. It may be that image's own row.
struct unique_hit {
  std::size_t image = 0;
  std::size_t index = 0;
  row_key owner;
};

/// One job's view of a transactional target, at READ COMMITTED or stricter. The write protocol
/// needs nothing else, so an engine or a model can stand beneath it.
/// Any call may throw `outage` or `failure`. Locks last until the transaction ends.
class transaction : public job_store {
public:
  /// There is one mark; setting it again moves it.
  virtual void set_mark() = 0;
  virtual void undo_to_mark() = 0;

  /// Those of the keys that are held, in any order.
  [[nodiscard]] virtual std::vector<held_row> lock_held(const table& target, shelf among,
                                                        std::span<const row_key> keys) = 0;
  /// Each goes to the shelf of its reason.
  virtual void write_held(const table& target, std::span<const held_row> records) = 0;
  virtual void erase_held(const table& target, shelf among, std::span<const row_key> keys) = 0;

  /// The rows that have exactly these keys, in any order. Generated columns are unknown.
  [[nodiscard]] virtual std::vector<row> lock_rows(const table& target,
                                                   std::span<const row_key> keys) = 0;
  /// After a refusal, some of the rows may be gone.
  [[nodiscard]] virtual std::optional<refusal> remove_rows(const table& target,
                                                           std::span<const row_key> keys) = 0;
  /// Inserts or updates by row key, in order, and never changes another row.
  /// After a refusal, some of the images may be written, each whole.
  [[nodiscard]] virtual std::optional<refusal> write_rows(const table& target,
                                                          std::span<const row* const> images) = 0;
  /// Looks up the images' values of each contested key, as the target compares them. Takes no lock,
  /// so the answer can go stale.
  [[nodiscard]] virtual std::vector<unique_hit> probe(const table& target,
                                                      std::span<const row* const> images) = 0;
};

} // namespace penstock
