#pragma once

#include "core/row_writer.hpp"
#include "core/versioned_store.hpp"

namespace penstock {

/// Writes to a store without transactions, by the protocol of core/versioned_write.hpp.
class versioned_writer final : public row_writer {
public:
  versioned_writer(versioned_rows& rows, versioned_job& job)
      : row_writer{job}, rows_{&rows}, job_{&job} {}

  std::vector<outcomes> apply(std::span<const batch> batches) override;

  /// It reads the row's version before the source, and writes the next one. So it loses to any
  /// write in between, and any change that it had not seen is written after it.
  repair_result repair(origin& source, const table& target, std::span<const doubt> doubts,
                       const repair_care* care) override;

  /// Its version loses to every change of the epoch. If it is fenced, it may have written the rows.
  std::optional<rows_by_table> load(const rows_by_table& rows, const load_terms& terms) override;

  void request_rechecks(const table& target, std::vector<held_row> records) override;

private:
  std::int64_t release(const table& target, std::span<const row_key> keys) override;
  void hold_rechecks(const table& target, std::span<const change* const> changes);
  [[nodiscard]] origin::rows load_table(const table& target, const origin::rows& given,
                                        const load_terms& terms, seq_no version);

  versioned_rows* rows_;
  versioned_job* job_;
};

} // namespace penstock
