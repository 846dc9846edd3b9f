#pragma once

#include "connectors/held_entry.hpp"
#include "connectors/store/job_record.hpp"
#include "core/versioned_store.hpp"

#include <functional>

namespace penstock {

/// A job's claims, checkpoints and held rows, among a store's records.
class store_job final : public versioned_job {
public:
  /// `sample` gives the highest version that the job's rows are seen to have.
  store_job(record_store& records, job_record& own, const std::string& job_name,
            std::function<seq_no()> sample)
      : records_{&records}, own_{&own}, held_prefix_{"held|" + job_name + "|"},
        sample_{std::move(sample)} {}

  void begin(std::span<const table* const> /*turns*/) override { own_->begin(); }
  void commit() override { own_->commit(); }
  void rollback() noexcept override { own_->rollback(); }

  std::map<partition_id, std::int64_t>
  lock_tokens(std::span<const partition_id> partitions) override;
  void write_tokens(std::span<const claim_ptr> claims) override;
  checkpoint_map read_checkpoints() override;
  void write_checkpoints(const checkpoint_map& reached) override;

  [[nodiscard]] bool has_epoch() { return own_->entries().contains("epoch"); }
  epoch read_epoch() override;
  void begin_epoch() override;

  std::map<table_name, std::int64_t> count_held() override;
  std::int64_t count_rechecks() override;
  std::vector<held_row> list_held(const table& target, std::optional<hold_reason> only,
                                  const std::optional<row_key>& after, std::size_t limit) override;
  std::vector<shelf_slot> read_slots(const table& target, shelf among,
                                     std::span<const row_key> keys) override;
  std::vector<bool> swap_slots(const table& target, shelf among,
                               std::span<const shelf_slot> slots) override;

  /// As the target's `list_held` and `drop_held`.
  [[nodiscard]] std::vector<held_entry>
  list_entries(const table_name& table, const std::string& after_id, std::size_t limit);
  bool drop(const held_entry& held);

private:
  [[nodiscard]] std::string prefix_of(const table_name& table) const {
    return held_prefix_ + table.table + "|";
  }
  nlohmann::json& take(const partition_id& partition);

  record_store* records_;
  job_record* own_;
  std::string held_prefix_;
  std::function<seq_no()> sample_;
};

} // namespace penstock
