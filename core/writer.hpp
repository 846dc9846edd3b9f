#pragma once

#include "core/catalog.hpp"
#include "core/change.hpp"
#include "core/held_row.hpp"
#include "core/recheck.hpp"
#include "core/transaction.hpp"

#include <map>
#include <span>
#include <vector>

namespace penstock {

/// The one way by which rows reach a transactional target. It wraps the write protocol in fenced
/// transactions. A call that throws may be repeated.
class writer {
public:
  explicit writer(transaction& store) : store_{&store} {}

  /// Writes the batches in one transaction. Requires one change for each row.
  [[nodiscard]] std::vector<outcomes> apply(std::span<const batch> batches);

  /// One pass over the held rows. It needs no claim: a locked record is the row's newest state.
  /// `source` may be null unless the scope has repairs.
  [[nodiscard]] retry_report retry(const catalog& tables, const retry_scope& scope,
                                   origin* source = nullptr);

private:
  /// For how many more batches each precaution lasts.
  struct contention {
    /// After a conflict.
    int probing = 0;
    /// After a deadlock or an outage. Turns leave all lanes but one idle.
    int in_turns = 0;
  };

  [[nodiscard]] outcomes apply_batch(const batch& given, const std::set<claim_ptr>& fenced);
  [[nodiscard]] std::int64_t retry_table(const table& target, std::optional<hold_reason> only);
  [[nodiscard]] std::int64_t repair(std::span<const doubt> doubts, origin& source);
  void list_doubts(const table& target, std::vector<doubt>& doubts);

  transaction* store_;
  std::map<const table*, contention> contention_;
};

} // namespace penstock
