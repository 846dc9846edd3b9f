#pragma once

#include "core/catalog.hpp"
#include "core/change.hpp"
#include "core/held_row.hpp"
#include "core/recheck.hpp"
#include "core/row_writer.hpp"
#include "core/transaction.hpp"

#include <map>
#include <span>
#include <vector>

namespace penstock {

/// Wraps the write protocol in fenced transactions.
class writer final : public row_writer {
public:
  explicit writer(transaction& store) : row_writer{store}, store_{&store} {}

  /// In one transaction.
  std::vector<outcomes> apply(std::span<const batch> batches) override;
  repair_result repair(origin& source, const table& target, std::span<const doubt> doubts,
                       const repair_care* care) override;
  std::optional<rows_by_table> load(const rows_by_table& rows, const load_terms& terms) override;
  void request_rechecks(const table& target, std::vector<held_row> records) override;

private:
  /// For how many more batches each precaution lasts.
  struct contention {
    /// After a conflict.
    int probing = 0;
    /// After a deadlock or an outage. Turns leave all lanes but one idle.
    int in_turns = 0;
  };

  [[nodiscard]] outcomes apply_batch(const batch& given, const std::set<claim_ptr>& fenced);
  /// A locked record is the row's newest state.
  std::int64_t release(const table& target, std::span<const row_key> keys) override;

  transaction* store_;
  std::map<const table*, contention> contention_;
};

} // namespace penstock
