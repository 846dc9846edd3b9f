#pragma once

#include "core/catalog.hpp"
#include "core/change.hpp"
#include "core/job_store.hpp"
#include "core/loading.hpp"
#include "core/recheck.hpp"

namespace penstock {

/// The one way by which rows reach a target. There is one for targets with transactions, and one
/// for those with versions. A call that throws may be repeated.
class row_writer {
public:
  explicit row_writer(job_store& job) : job_{&job} {}
  virtual ~row_writer() = default;

  /// Requires one change for each row.
  [[nodiscard]] virtual std::vector<outcomes> apply(std::span<const batch> batches) = 0;

  /// One pass over the held rows. It needs no claim. `source` may be null unless the scope has
  /// repairs.
  [[nodiscard]] retry_report retry(const catalog& tables, const retry_scope& scope,
                                   origin* source = nullptr);

  /// As `repair_rows` and `load_rows`.
  [[nodiscard]] virtual repair_result repair(origin& source, const table& target,
                                             std::span<const doubt> doubts,
                                             const repair_care* care) = 0;
  [[nodiscard]] virtual std::optional<rows_by_table> load(const rows_by_table& rows,
                                                          const load_terms& terms) = 0;

  /// Stores records of the reason `recheck`, each as a renewal of any that its row has.
  virtual void request_rechecks(const table& target, std::vector<held_row> records) = 0;

private:
  /// Tries the held rows that have these keys. Returns how many records are gone.
  [[nodiscard]] virtual std::int64_t release(const table& target,
                                             std::span<const row_key> keys) = 0;

  [[nodiscard]] std::int64_t retry_table(const table& target, std::optional<hold_reason> only);
  [[nodiscard]] std::int64_t repair_all(std::span<const doubt> doubts, origin& source);
  void list_doubts(const table& target, std::vector<doubt>& doubts);

  job_store* job_;
};

} // namespace penstock
